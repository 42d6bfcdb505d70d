package dev.strobe.connector.source;

/** One reader's view of its task. The methods declared here are only for the task's thread. */
public interface ReaderContext extends SourceContext, TaskContext {
  /** The split's index in the list that {@link SourceAdapter#split} returned. */
  int splitIndex();

  /**
   * Keeps the reader from being started until its split has been committed. Call it in {@link
   * SourceAdapter#createReader} if the position would be chosen differently after a crash, as the
   * end of a log would. It does not block, and does nothing in a job without a checkpoint location.
   */
  void startAfterCommit();

  /**
   * Asks for a commit soon. Call it when the mark has changed without a record, since an epoch
   * without records is not otherwise written.
   */
  void requestCommit();

  /** Tells the source's other readers, in all processes, how far this one has got. */
  void reportWatermark(long watermark);

  /**
   * Withdraws this reader's report, and returns the least watermark that the others have reported.
   * A reader that has nothing to read uses this as its own, so as to hold no other back.
   */
  long followWatermark();

  /**
   * Says that a part of the input, such as a shard, has been read to its end. The source's other
   * readers learn of it once that is committed, so what they emit then follows all of its records.
   */
  void reportFinished(String part);

  /**
   * Whether a reader in any process has reported the part as finished, since the source was last
   * split. It does not block, so keep asking.
   */
  boolean isFinished(String part);

  /**
   * Makes a record that cannot be parsed a dead letter, or else throws. If it returns, the reader's
   * next mark must be past the record. The adapter needs a {@link SourceAdapter#newParser parser}.
   */
  void reject(Rejection rejection);
}
