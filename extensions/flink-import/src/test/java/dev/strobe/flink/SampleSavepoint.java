package dev.strobe.flink;

import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.format.Savepoint;
import java.util.List;

/** A savepoint that is not of a drained job. */
public record SampleSavepoint(List<SavedOperator> operators) implements Savepoint {
  @Override
  public String digest() {
    return "";
  }

  @Override
  public boolean isOfDrainedJob() {
    return false;
  }

  @Override
  public void close() {}
}
