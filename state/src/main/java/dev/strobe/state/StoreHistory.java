package dev.strobe.state;

import dev.strobe.state.format.Section;
import dev.strobe.state.rocksdb.KeyValue;
import dev.strobe.state.rocksdb.KeyValueStore;
import dev.strobe.state.rocksdb.KeyValueStoreFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot and changelogs of one durable store. On the store's thread, it records the writes,
 * and decides at each seal whether a snapshot should replace the changelogs so far.
 */
final class StoreHistory {
  /** A sealed changelog that a restore would have to replay. */
  private record Sealed(long sealNumber, long replayCost) {}

  private final DataFiles data;
  private final KeyValueStoreFactory factory;
  private final StoreChanges.Committed committed;
  private final List<Sealed> changelogs = new ArrayList<>();
  private Map<String, Section> snapshot;
  private List<StoreVersion> inherited;

  /** The files of the snapshot that the store's own RocksDB has under the same names. */
  private Map<String, Section> uploaded;

  private boolean continues = true;
  private Changelog unsealed;
  private long seals;
  private @Nullable SnapshotUpload upload;
  private long uploadSealNumber;

  /** Continues from a version whose changelogs took {@code replayCosts} to restore. */
  StoreHistory(
      DataFiles data,
      KeyValueStoreFactory factory,
      StoreVersion start,
      List<Long> replayCosts,
      Map<String, Section> uploaded) {
    this.data = data;
    this.factory = factory;
    committed = new StoreChanges.Committed(start);
    snapshot = start.snapshot();
    inherited = start.inherited();
    this.uploaded = uploaded;
    unsealed = newChangelog();
    // Restored changelogs keep an age, or a job that restarts often would never replace them.
    long sealNumber = -replayCosts.size();
    for (long cost : replayCosts) {
      changelogs.add(new Sealed(++sealNumber, cost));
    }
  }

  Changelog unsealed() {
    return unsealed;
  }

  void put(KeyValue entry, KeyValueStore contents) {
    if (contents.isKeptOnHeap()) {
      unsealed.putShared(entry);
    } else {
      unsealed.put(entry);
    }
  }

  StoreChanges seal(long epoch, KeyValueStore contents) {
    seals++;
    adoptFinishedSnapshot(epoch);
    boolean snapshotIsDue = upload == null && isSnapshotDue(contents);
    if (snapshotIsDue && contents.isOnHeap()) {
      snapshotIsDue = false;
      rewriteAsOneChangelog(contents);
    }
    int kept = changelogs.size();
    Changelog sealed = null;
    if (unsealed.sizeInBytes() > 0) {
      sealed = unsealed;
      unsealed = newChangelog();
      changelogs.add(new Sealed(seals, sealed.replayCost()));
    }
    if (snapshotIsDue) {
      contents.flush();
      uploadSealNumber = seals;
      upload = new SnapshotUpload(data, contents, uploaded, factory.scratch().newPath("snapshot"));
      data.snapshotExecutor().execute(upload);
    }
    StoreChanges.Base base = new StoreChanges.Base(snapshot, inherited, continues);
    continues = true;
    return new StoreChanges(committed, seals, epoch, base, kept, sealed);
  }

  /** Forgets everything, so that the next commit starts from an empty store. */
  void reset() {
    if (upload != null) {
      upload.abandon();
      upload = null;
    }
    snapshot = Map.of();
    uploaded = Map.of();
    inherited = List.of();
    continues = false;
    changelogs.clear();
    unsealed.discard();
    unsealed = newChangelog();
  }

  private void adoptFinishedSnapshot(long epoch) {
    if (upload != null && upload.isDone()) {
      Optional<Map<String, Section>> finished = upload.adoptAt(epoch);
      upload = null;
      if (finished.isPresent()) {
        snapshot = finished.get();
        uploaded = snapshot;
        inherited = List.of();
        changelogs.removeIf(changelog -> changelog.sealNumber() <= uploadSealNumber);
      }
    }
  }

  /**
   * The limit on age bounds the changelogs per commit. It also makes a store that fell idle let go
   * of the files that it shares with busy ones.
   */
  private boolean isSnapshotDue(KeyValueStore contents) {
    if (!inherited.isEmpty()) {
      return true;
    }
    long cost = unsealed.replayCost();
    for (Sealed changelog : changelogs) {
      cost += changelog.replayCost();
    }
    CheckpointSettings settings = data.settings();
    // A small store is cheap to snapshot, so it does so sooner and recovers faster.
    long size = snapshot.values().stream().mapToLong(Section::length).sum();
    long limit = settings.snapshotAfterBytes();
    // Short-lived entries are worth rewriting only once they are a small part of the history.
    long shortLivedLimit =
        contents.isKeptOnHeap() && contents.isOnHeap() ? 4 * contents.bufferBytes() : 0;
    return cost >= Math.max(shortLivedLimit, Math.min(limit, Math.max(size, limit / 6)))
        || (!changelogs.isEmpty()
            && seals - changelogs.get(0).sealNumber() >= settings.snapshotAfterCommits());
  }

  /** A small store needs no snapshot: one changelog of all its entries replaces its history. */
  private void rewriteAsOneChangelog(KeyValueStore contents) {
    boolean isIdleAndCompact =
        inherited.isEmpty()
            && changelogs.size() == 1
            && unsealed.sizeInBytes() == 0
            && changelogs.get(0).replayCost() < data.settings().snapshotAfterBytes();
    if (!isIdleAndCompact) {
      reset();
      contents.forEach(entry -> put(entry, contents));
    }
  }

  private Changelog newChangelog() {
    return new Changelog(factory.scratch(), factory.heapBytesPerBuffer());
  }
}
