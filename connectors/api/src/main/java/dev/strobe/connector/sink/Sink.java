package dev.strobe.connector.sink;

import dev.strobe.connector.NonRetryableException;
import java.io.Serializable;
import java.time.Duration;

/**
 * A system outside the job that gets each element exactly once. Apply it with {@link WriteToSink}.
 *
 * <h2>The protocol</h2>
 *
 * <p>A job's time is cut into numbered <em>epochs</em>. The engine stores an epoch's output in the
 * job's checkpoint, and <em>delivers</em> it only once that commit is durable. A delivery writes
 * the elements and the epoch's number to the system in one transaction. After a failure, the engine
 * asks for that number and delivers what comes after it. So no transaction has to outlive a
 * process.
 *
 * <p>The system keeps one number for each <em>writer</em>. A writer is a random name, of 36
 * letters, digits and hyphens, that each start of a task takes for its new output. Stored output
 * keeps its writer across restarts. Different writers may use the same numbers, as they do after a
 * return to a savepoint. One writer's numbers rise, with gaps.
 *
 * <h2>Calls and threads</h2>
 *
 * <ol>
 *   <li>{@link #initialize}, once for each run, in the process that starts the job. A standby calls
 *       {@link #check} first, and this only if it takes over and something was missing.
 *   <li>{@link #register}, on the task's thread, before a new writer's output is committed.
 *   <li>{@link #open}, then {@link Session#lastEpoch} once, {@link Session#deliver} any number of
 *       times, and {@link Session#close}. The first three run beside the task, so they may block.
 *       They are interrupted when the task ends.
 * </ol>
 *
 * <p>Each task has its own deserialized copy of the sink, and one session at a time. It may call
 * {@code register} while a session of an earlier writer is busy. The sink itself is never stored in
 * the checkpoint, so it may hold credentials, and its class may change between runs.
 *
 * <h2>Failures</h2>
 *
 * <p>No call is retried on the same session. An exception closes the session and returns the job to
 * its last commit, and a new session then asks for the number again. So it is safe to throw when
 * the outcome of a transaction is unknown. Throw {@link NonRetryableException} to end the job at
 * once. Committed output stays in the checkpoint either way, so refuse a bad element in a step
 * before the sink, while a change of code can still get past it.
 *
 * <h2>Rival owners</h2>
 *
 * <p>A process that was taken for dead may wake up after another has taken over its checkpoint. The
 * two then have sessions for the <em>same writer</em> at the same time, and neither knows which is
 * the old one. They deliver the same elements for the same epoch, but may group the epochs into
 * different deliveries. The check that {@link Session#deliver} describes lets only one of them
 * write each epoch.
 *
 * @param <T> the elements, which wait in the checkpoint in the encoding of their coder
 */
public interface Sink<T> extends Serializable {

  /**
   * The output of one writer's epochs after {@code previous}, up to and including {@code epoch}.
   *
   * @param previous the writer's number as this session last read or wrote it
   * @param elements in their order of arrival, and never empty. They need not fit in memory. They
   *     can be iterated again until the delivery returns, and their iterator may throw.
   */
  record Delivery<T>(long previous, long epoch, Iterable<T> elements) {}

  /**
   * A connection for one writer's output. Calls come one at a time, but not all from one thread.
   */
  interface Session<T> extends AutoCloseable {
    /** The number that the system holds for the writer, or 0 if it has none. */
    long lastEpoch() throws Exception;

    /**
     * Writes the elements, and sets the writer's number to the delivery's epoch, all or nothing.
     * Both must be durable when this returns, since the engine then forgets the elements.
     *
     * <p>If the writer's number is no longer {@link Delivery#previous}, a rival has delivered. This
     * must then write nothing and throw, but not a {@link NonRetryableException}, since this
     * process may be the rightful owner. It may return instead if the number is the delivery's
     * epoch already. The check and the write must be one atomic step: use a conditional write, a
     * lock, or a fence that {@link #lastEpoch} has set.
     */
    void deliver(Delivery<T> delivery) throws Exception;

    /**
     * Releases the connection, and aborts what a failed delivery has left open. It may run on the
     * task's thread, so it should be quick. A failure is only logged. A crash skips this call.
     */
    @Override
    default void close() throws Exception {}
  }

  /** Connects to the system, to deliver one writer's output. */
  Session<T> open(String writer) throws Exception;

  /**
   * Checks that the system can be reached and will take the elements, and creates what is missing,
   * such as a table. An exception keeps the job from starting. A rival may be writing meanwhile.
   */
  default void initialize() throws Exception {}

  /**
   * Makes the checks of {@link #initialize} as a standby starts, and changes nothing. An exception
   * ends the standby, while the job's owner runs on.
   *
   * @return whether nothing is missing. If false, as by default, the standby calls {@code
   *     initialize} once it has taken the job over.
   */
  default boolean check() throws Exception {
    return false;
  }

  /**
   * Called once in a waiting standby, to load what a first session would have to, such as a
   * client's classes. It may read from the system, but must change nothing there and fence nobody.
   * A failure is ignored.
   */
  default void warmUp() throws Exception {}

  /**
   * Whether a task that resumes from a commit may call {@link #open} and {@link Session#lastEpoch}
   * for its new writer at once, before or during {@link #register}. That shortens a takeover, but
   * the session may never get a delivery. By default a session is opened for its first delivery.
   */
  default boolean opensEarly() {
    return false;
  }

  /**
   * Whether each task delivers its own output, as a writer of its own. By default one task gathers
   * all output, so that readers see a commit's elements together.
   */
  default boolean isParallel() {
    return false;
  }

  /**
   * Whether one delivery may hold all the epochs that are waiting, as it may by default. If not, a
   * delivery that is repeated has the same epoch and the same elements each time.
   */
  default boolean mergesEpochs() {
    return true;
  }

  /** The least time between two deliveries, except as the job ends. By default there is none. */
  default Duration interval() {
    return Duration.ZERO;
  }

  /**
   * Stores a writer's number ahead of its deliveries. Only a system that may forget numbers needs
   * this, as Kafka does after some days: a number that is missing later is then known to be lost,
   * and is not taken for 0.
   *
   * <p>In a job with a checkpoint, this is called before a writer's first output can be committed,
   * and again when output follows a long pause. No delivery of that writer is then under way in
   * this process. The task waits for it.
   *
   * @param lastEpoch the last that the writer has delivered, or 0
   * @param next the element that the task is about to store
   */
  default void register(String writer, long lastEpoch, T next) throws Exception {}

  /**
   * Takes the place of {@link #open} for a writer that has been {@linkplain #register registered}.
   * If its number is missing, the session should throw {@link NonRetryableException}, unless {@link
   * SinkOptions#isResendUnconfirmedOutput} is set.
   */
  default Session<T> openRegistered(String writer) throws Exception {
    return open(writer);
  }
}
