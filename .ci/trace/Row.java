package trace;

import java.util.List;

class Row {
  // R8 is told to keep this method, which leaves it for dexmill to inline.
  static int width(List<String> cells) {
    int margin = cells.size();
    return margin + Cell.length(cells.get(0));
  }

  // Often enough for dexmill to outline, and too seldom for R8.
  static void convert(List<String> cells) {
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(1).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(2).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(3).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(4).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(5).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(6).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(7).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(8).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(9).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(10).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(11).trim().intern()))));
    cells.add(Long.toHexString(Long.reverse(Long.parseLong(cells.get(12).trim().intern()))));
  }
}
