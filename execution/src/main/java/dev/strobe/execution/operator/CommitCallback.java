package dev.strobe.execution.operator;

/** Something that may happen only once an epoch is durable. */
public interface CommitCallback {
  void run(CommitNotice notice) throws Exception;
}
