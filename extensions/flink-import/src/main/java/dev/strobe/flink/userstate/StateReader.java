package dev.strobe.flink.userstate;

import dev.strobe.flink.format.KeyedEntry;
import dev.strobe.operators.cells.CellRow;

/** Adds a saved entry of one state to the row of its key and window. Threads may share it. */
interface StateReader {
  void addTo(CellRow row, KeyedEntry entry);
}
