package trace;

import java.util.List;

class Sheet {
  static void update(List<String> cells) {
    System.out.println(Row.width(cells));
    Row.convert(cells);
  }
}
