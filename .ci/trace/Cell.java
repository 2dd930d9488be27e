package trace;

class Cell {
  static int length(String text) {
    return text.trim().length();
  }
}
