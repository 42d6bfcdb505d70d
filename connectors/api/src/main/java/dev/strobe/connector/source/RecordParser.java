package dev.strobe.connector.source;

import org.apache.beam.sdk.values.TimestampedValue;

/**
 * Turns raw records into elements, as the source's reader would. Strobe uses it to try a rejected
 * record again, and to feed a dead letter back. Only the task's thread calls it.
 */
public interface RecordParser extends AutoCloseable {
  /** What a failure is due to. */
  enum Blame {
    RECORD,
    /** Something that the parser calls is down, or refuses it. No record is set aside for that. */
    OUTAGE,
    /** Strobe decides, by the JDK's exceptions among the causes and by the record's neighbors. */
    UNKNOWN
  }

  /** Returns the element and its timestamp. It has no effect outside the parser. */
  TimestampedValue<?> parse(RawRecord record) throws Exception;

  /** Judges a failure by the exceptions of the connector's own libraries. */
  default Blame blame(Throwable failure) {
    return Blame.UNKNOWN;
  }

  @Override
  default void close() {}
}
