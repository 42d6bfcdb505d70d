package dev.strobe.validation.simulation;

/** An element as the checker sees it. */
record Item(int key, long value, long time) {
  String describe(String kind) {
    return kind + " of " + key + " at " + time + ": " + value;
  }
}
