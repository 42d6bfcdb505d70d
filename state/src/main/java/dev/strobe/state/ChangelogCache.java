package dev.strobe.state;

import dev.strobe.state.format.FileId;
import dev.strobe.state.format.FileKind;
import dev.strobe.state.format.Section;
import java.util.HashMap;
import java.util.Map;

/**
 * Reads each small changelog file from storage only once. A commit's file has a section for each
 * store, so a replica of many stores would otherwise spend its time on requests, and fall behind a
 * job that commits often. Not thread-safe.
 */
final class ChangelogCache {
  private static final int PREFIX_BYTES = 64 << 10;
  private static final long MOST_BYTES = 32 << 20;

  private final CheckpointFiles files;
  private final Map<FileId, byte[]> prefixes = new HashMap<>();
  private long bytes;

  ChangelogCache(CheckpointFiles files) {
    this.files = files;
  }

  /** As {@link CheckpointFiles#read(Section, CheckpointFiles.SectionReader)}. */
  void read(Section section, CheckpointFiles.SectionReader reader) {
    FileId file = section.file();
    long end = section.offset() + section.length() + Integer.BYTES;
    byte[] prefix = prefixes.get(file);
    // Each store passes over the files in the same order, so evicting would gain nothing.
    if (prefix == null
        && file.kind() == FileKind.CHANGELOG
        && end <= PREFIX_BYTES
        && bytes < MOST_BYTES) {
      prefix = files.readPrefix(file, PREFIX_BYTES);
      prefixes.put(file, prefix);
      bytes += prefix.length;
    }
    if (prefix != null && end <= prefix.length) {
      files.read(section, prefix, reader);
    } else {
      files.read(section, reader);
    }
  }
}
