package dev.strobe.flink.format;

import java.util.List;

/** A canonical savepoint of a job on Beam's Flink runner. It is only read, from any thread. */
public interface Savepoint extends AutoCloseable {
  /** Every operator that the savepoint lists, with or without state. */
  List<SavedOperator> operators();

  @Override
  void close();
}
