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
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 1).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 2).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 3).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 4).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 5).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 6).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 7).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 8).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 9).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 10).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 11).trim()))));
    Sheet.add(cells, Sheet.quote(Sheet.quote(Sheet.quote(Sheet.at(cells, 12).trim()))));
  }
}
