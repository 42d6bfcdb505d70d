package dev.strobe.state.sort;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The result of one or more {@link ExternalSorter}s. Any number of threads may read it at once. */
public final class SortResult {
  private static final int MIN_BUFFER_BYTES = 1 << 10;
  private static final int MAX_BUFFER_BYTES = 64 << 10;

  /** What one reader's buffers take together, unless there are very many runs. */
  private static final int READER_BYTES = 8 << 20;

  private final List<SortedRun> runs;

  SortResult(List<SortedRun> runs) {
    this.runs = List.copyOf(runs);
  }

  public static SortResult merge(List<SortResult> parts) {
    return new SortResult(parts.stream().flatMap(part -> part.runs.stream()).toList());
  }

  public EntryCursor read(int partition) {
    return read(partition, new byte[0], null);
  }

  /** A partition's entries in {@code [from, to)}. Equal keys come in no set order. */
  public EntryCursor read(int partition, byte[] from, byte @Nullable [] to) {
    int share = READER_BYTES / Math.max(1, runs.size());
    int bufferBytes = Math.max(MIN_BUFFER_BYTES, Math.min(share, MAX_BUFFER_BYTES));
    return new MergedCursor(
        runs.stream().map(run -> run.read(partition, from, bufferBytes)).toList(), to);
  }

  /** For each large partition, the keys that cut it into parts of about this size, in order. */
  public Map<Integer, List<byte[]>> cuts(long partBytes) {
    List<SortedRun.Sample> samples = new ArrayList<>();
    runs.forEach(run -> samples.addAll(run.samples()));
    samples.sort(
        Comparator.comparingInt(SortedRun.Sample::partition)
            .thenComparing(SortedRun.Sample::key, Arrays::compareUnsigned));
    Map<Integer, List<byte[]>> cuts = new HashMap<>();
    int partition = -1;
    long bytes = 0;
    for (SortedRun.Sample sample : samples) {
      bytes = sample.partition() == partition ? bytes + sample.bytes() : 0;
      partition = sample.partition();
      if (bytes >= partBytes) {
        cuts.computeIfAbsent(partition, unused -> new ArrayList<>()).add(sample.key());
        bytes = 0;
      }
    }
    return cuts;
  }
}
