package dev.strobe.state;

import java.time.Instant;

/** A commit as a user can choose it. */
public record RetainedCommit(String name, Instant madeAt, Commit commit) {
  static RetainedCommit of(CommitRecord record) {
    return new RetainedCommit(
        record.file().name(), Instant.ofEpochMilli(record.madeAt()), record.commit());
  }
}
