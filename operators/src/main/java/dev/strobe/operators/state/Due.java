package dev.strobe.operators.state;

/** The kinds of time by which rows are kept in order. */
public enum Due {
  /** The row is woken once the input watermark has passed this. It also holds the watermark. */
  EVENT_TIME(Table.EVENT_TIMES),
  PROCESSING_TIME(Table.PROCESSING_TIMES),
  SYNCHRONIZED_TIME(Table.SYNCHRONIZED_TIMES),
  /** The row holds the output watermark here. Never a reason to wake it. */
  HOLD(Table.HOLDS);

  final Table table;

  /** Its place in arrays that have one entry for each kind. */
  @SuppressWarnings("EnumOrdinal") // Never stored.
  final int index = ordinal();

  Due(Table table) {
    this.table = table;
  }
}
