package trace;

import java.util.List;

/** Both tools keep these methods. */
class Sheet {
  static void measure(List<String> cells) {
    System.out.println(Row.width(cells));
  }

  static void update(List<String> cells) {
    System.out.println(cells.size());
    Row.convert(cells);
  }

  static String at(List<String> cells, int index) {
    return cells.get(index % cells.size());
  }

  static void add(List<String> cells, String text) {
    cells.add(cells.size(), text);
  }

  static String quote(String text) {
    return "'".concat(text).concat("'");
  }
}
