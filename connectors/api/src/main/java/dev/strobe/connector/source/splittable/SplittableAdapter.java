package dev.strobe.connector.source.splittable;

import dev.strobe.connector.source.InputGaps;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.transforms.DoFn;

/**
 * Adapts the splittable DoFns of one IO. Name your class, which needs a public constructor without
 * parameters, in {@code
 * META-INF/services/dev.strobe.connector.source.splittable.SplittableAdapter}.
 *
 * <p>Every adapter on the class path is loaded for most jobs. So if the IO is an optional
 * dependency, compare class names here, and use its classes only in the objects that this makes.
 * The adapter is serialized to the job's tasks, is in no checkpoint, and must not connect to
 * anything.
 */
public interface SplittableAdapter extends Serializable {
  /** Whether this adapter is for the DoFn. The first on the class path that says so is used. */
  boolean adapts(DoFn<?, ?> fn);

  /**
   * Whether DoFns of this class can lose or repeat input without the adapter. A job with a
   * checkpoint is refused if a worker would run one, since workers use no adapters.
   */
  default boolean isRequiredBy(String fnClassName) {
    return false;
  }

  /**
   * Returns a splittable DoFn to run in place of an adapted one, if supervising that is not enough.
   * It must have the same types of input, output, restriction and watermark estimator state. This
   * is called while the pipeline is translated.
   */
  default Optional<DoFn<?, ?>> replacementFor(DoFn<?, ?> fn, InputGaps gaps) {
    return Optional.empty();
  }

  /**
   * Returns the risk, if the DoFn belongs to a read that cannot resume exactly. Every adapter is
   * asked about every DoFn of a job with a checkpoint, splittable or not.
   */
  default Optional<ResumeRisk> riskOf(DoFn<?, ?> fn) {
    return Optional.empty();
  }

  /** Makes the supervisor of an adapted DoFn, once in each task and each attempt. */
  RunSupervisor newSupervisor(InputGaps gaps);

  /**
   * Returns what finds new input for an adapted DoFn that never ends, if anything is to. It is
   * called while the pipeline is translated.
   *
   * @param upstream the DoFns that lead to the adapted one, nearest first, as far back as each has
   *     one producer
   */
  default Optional<InputFinder> finderFor(List<DoFn<?, ?>> upstream, InputGaps gaps) {
    return Optional.empty();
  }

  /**
   * Returns both readers, if the transform with this full name is one of the IO's two. Every
   * adapter is asked about the reads for which another runner has saved nothing.
   */
  default Optional<ReaderPair> readerPairOf(String transform) {
    return Optional.empty();
  }

  /**
   * Whether a job may resume after this setting has changed. By default a change is refused in a
   * DoFn that decides what is read, since the stored restrictions may no longer fit. Every adapter
   * is asked about every such DoFn, adapted or not, because an IO also has DoFns that list its
   * input.
   *
   * @param setting the names of the fields that lead from the DoFn to the value, joined by dots
   */
  default boolean allowsChange(DoFn<?, ?> fn, String setting) {
    return false;
  }

  /** Returns what moves an adapted DoFn's restrictions, if they can be moved. */
  default Optional<RestrictionMover> moverFor(DoFn<?, ?> fn) {
    return Optional.empty();
  }

  /**
   * Prepares an adapted DoFn to read beside a running job, for {@code strobe rehearse}, which runs
   * no bundle callback. It may change the DoFn's settings. By default the rehearsal is refused.
   *
   * @return whether the running job will then notice nothing
   */
  default boolean makePassive(DoFn<?, ?> fn) {
    return false;
  }
}
