package dev.strobe.connector.source;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where a user wants a stopped job's source to go on, and what an adapter has made of that. */
public final class SourceMove {
  /**
   * The move of one part of the input, such as a partition.
   *
   * @param mayBeLate false if records are stamped with the time at which they are read
   */
  public record Change(String part, long from, long to, boolean mayBeLate) {
    public boolean goesBack() {
      return to < from;
    }
  }

  private final @Nullable Instant time;
  private final Map<String, Long> offsets;
  private final boolean rewinds;
  private final List<Change> changes = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  public SourceMove(@Nullable Instant time, Map<String, Long> offsets, boolean rewinds) {
    this.time = time;
    this.offsets = Map.copyOf(offsets);
    this.rewinds = rewinds;
  }

  /** If it is not null, each part goes to its first record at or after this time. */
  public @Nullable Instant time() {
    return time;
  }

  /** Without a time, the next offset to read in each part that is to move, by the part's name. */
  public Map<String, Long> offsets() {
    return offsets;
  }

  /** Whether the watermark of a part that goes back must start again from the start of time. */
  public boolean rewindsWatermarks() {
    return rewinds;
  }

  /** An adapter reports each part that the move concerns, even one that is there already. */
  public void report(Change change) {
    changes.add(change);
  }

  /** Adds a sentence for the user. It must hold no secret. */
  public void warn(String sentence) {
    warnings.add(sentence);
  }

  public List<Change> changes() {
    return List.copyOf(changes);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }
}
