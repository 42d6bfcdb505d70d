package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A checkpoint in storage. {@code docs/checkpoint-format.md} explains the protocol. */
final class DurableCheckpoint implements Checkpoint {
  private static final Logger LOG = LoggerFactory.getLogger(DurableCheckpoint.class);

  private final CheckpointStorage storage;

  private final CheckpointFiles files;
  private final Ownership ownership;
  private final Lease lease;
  private final Runnable closeStorage;
  private final CommitHistory history;
  private final FileNames names;
  private final DataFiles data;
  private final BackgroundExecutor purgeExecutor;
  private final Purger purger;
  private final AtomicBoolean closed = new AtomicBoolean();

  /**
   * Reads the last commit. The claim comes first, so that commit has all that the last owner
   * acknowledged.
   *
   * @param choice the commit to go back to
   * @param closeStorage called as the checkpoint closes
   */
  DurableCheckpoint(
      CheckpointFiles files,
      Ownership ownership,
      CheckpointSettings settings,
      @Nullable FileId choice,
      Runnable closeStorage) {
    this.storage = files.storage();
    this.files = files;
    this.ownership = ownership;
    this.closeStorage = closeStorage;
    lease = new Lease(files, ownership);
    try {
      storage.takeOver(ownership.generation());
    } catch (IOException e) {
      LOG.warn("The checkpoint at {} is usable, but: {}", files.location(), e.getMessage());
    }
    try {
      history = CommitHistory.read(files, settings.retainedCommits(), choice);
    } catch (CheckpointException e) {
      throw ownership.explain(e);
    }
    if (choice != null
        && history.latest().filter(record -> record.file().equals(choice)).isPresent()) {
      LOG.warn("Going back to commit {}, as told. Output since then will repeat.", choice.name());
    }
    names = new FileNames(ownership.generation());
    data = new DataFiles(files, names, settings, this::explainRestoreFailure);
    purgeExecutor = settings.threads().newExecutor("purge", 1);
    purger = new Purger(files, purgeExecutor, settings, storage.chargesByRequest());
  }

  @Override
  public Commit copyData(CheckpointReader source, Commit pinned, Progress progress) {
    if (history.latest().isPresent()) {
      throw new IllegalStateException(
          "The checkpoint at " + files.location() + " has a commit already");
    }
    return new CommitCopy(source.files(), files, names).copy(pinned, progress);
  }

  @Override
  public void confirmOwnership() {
    ownership.confirm();
  }

  @Override
  public Optional<Lease> lease() {
    return Optional.of(lease);
  }

  @Override
  public String saveFailure(byte[] payload) {
    ownership.confirmAtOnce();
    return new FailureFiles(files).save(names.next(FileKind.FAILURE), payload);
  }

  @Override
  public int deleteFailures(Predicate<byte[]> unwanted) {
    ownership.confirm();
    return new FailureFiles(files).deleteIf(unwanted);
  }

  @Override
  public boolean isDurable() {
    return true;
  }

  @Override
  public boolean chargesByRequest() {
    return storage.chargesByRequest();
  }

  @Override
  public Optional<Commit> latest() {
    return history.latest().map(CommitRecord::commit);
  }

  @Override
  public void commit(long epoch, List<StoreChanges> changes, byte[] metadata) {
    commit(epoch, changes, metadata, null);
  }

  @Override
  public void commit(
      long epoch, List<StoreChanges> changes, byte[] metadata, @Nullable Commit fallback) {
    try {
      ownership.failIfKnownLost();
      checkCommittable(epoch, changes);
      Commit commit = new Commit(epoch, data.writeChangelogs(changes), metadata, fallback);
      CommitRecord record = history.next(names.next(FileKind.COMMIT), commit);
      files.write(record.file(), List.of(record));
      ownership.confirm();

      for (int i = 0; i < changes.size(); i++) {
        changes.get(i).committedAs(commit.stores().get(i));
      }
      history.add(record);
      purger.purgeLater(history.retained(), names.horizonAfter(record.file(), epoch));
    } catch (CheckpointException e) {
      throw ownership.explain(e);
    } finally {
      changes.forEach(StoreChanges::release);
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      data.close();
      purgeExecutor.close();
      purger.finish();
      lease.close();
      closeStorage.run();
    }
  }

  @Override
  public SharedCheckpoint.Handle newHandle() {
    return ownership.newHandle(storage.properties());
  }

  @Override
  public DataNames dataNames() {
    return names;
  }

  DataFiles data() {
    return data;
  }

  @Override
  public RuntimeException explainRestoreFailure(CheckpointException failure) {
    return ownership.explain(
        history.latest().map(record -> history.withAdvice(failure, record.file())).orElse(failure));
  }

  private void checkCommittable(long epoch, List<StoreChanges> changes) {
    if (closed.get()) {
      throw new IllegalStateException("The checkpoint at " + files.location() + " is closed");
    }
    Commit latest = latest().orElse(null);
    if (latest != null && epoch <= latest.epoch()) {
      throw new IllegalArgumentException(
          "Epoch %d does not follow the committed epoch %d".formatted(epoch, latest.epoch()));
    }
    Map<String, List<KeyGroupRange>> ranges = new HashMap<>();
    for (StoreChanges store : changes) {
      store.checkIsNext(epoch);
      List<KeyGroupRange> others = ranges.computeIfAbsent(store.name(), name -> new ArrayList<>());
      if (others.stream().anyMatch(store.range()::overlaps)) {
        throw new IllegalArgumentException(
            "Two stores named '%s' share key groups in %s".formatted(store.name(), store.range()));
      }
      others.add(store.range());
    }
  }
}
