package trace;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Prints traces that go through code which R8 inlined, and dexmill inlined or outlined. */
public class Main {
  public static void main(String[] args) {
    for (int bad = 0; bad < 13; bad++) {
      List<String> cells = new ArrayList<>(Collections.nCopies(13, "1"));
      cells.set(bad, null);
      try {
        Sheet.measure(cells);
        Sheet.update(cells);
      } catch (NullPointerException failure) {
        failure.printStackTrace(System.out);
      }
    }
  }
}
