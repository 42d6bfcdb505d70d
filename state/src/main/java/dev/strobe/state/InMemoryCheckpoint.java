package dev.strobe.state;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The checkpoint of a job with no checkpoint location: every commit succeeds and is forgotten. */
final class InMemoryCheckpoint implements Checkpoint {
  @Override
  public boolean isDurable() {
    return false;
  }

  @Override
  public boolean chargesByRequest() {
    return false;
  }

  @Override
  public Optional<Commit> latest() {
    return Optional.empty();
  }

  @Override
  public void commit(long epoch, List<StoreChanges> changes, byte[] metadata) {}

  @Override
  public Commit copyData(CheckpointReader source, Commit pinned, Progress progress) {
    throw new IllegalStateException("A checkpoint in memory cannot hold a copy");
  }

  @Override
  public void confirmOwnership() {}

  @Override
  public String saveFailure(byte[] payload) {
    return FailureFiles.saveInHome(payload);
  }

  @Override
  public int deleteFailures(Predicate<byte[]> unwanted) {
    return 0;
  }

  @Override
  public SharedCheckpoint.Handle newHandle() {
    throw new IllegalStateException("A checkpoint in memory cannot be shared");
  }

  @Override
  public DataNames dataNames() {
    throw new IllegalStateException("A checkpoint in memory has no files");
  }

  @Override
  public void close() {}
}
