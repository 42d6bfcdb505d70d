package dev.strobe.flink.format;

import java.util.List;

/** A canonical savepoint of a job on Beam's Flink runner. It is only read, from any thread. */
public interface Savepoint extends AutoCloseable {
  /** Every operator that the savepoint lists, with or without state. */
  List<SavedOperator> operators();

  /** A digest of its metadata, which tells it from any other savepoint. */
  String digest();

  /** Whether it was taken with {@code flink stop --drain}. */
  boolean isOfDrainedJob();

  @Override
  void close();
}
