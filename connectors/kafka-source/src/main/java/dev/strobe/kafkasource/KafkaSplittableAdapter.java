package dev.strobe.kafkasource;

import dev.strobe.connector.source.InputGaps;
import dev.strobe.connector.source.splittable.InputFinder;
import dev.strobe.connector.source.splittable.ReaderPair;
import dev.strobe.connector.source.splittable.RestrictionMover;
import dev.strobe.connector.source.splittable.RunSupervisor;
import dev.strobe.connector.source.splittable.SplittableAdapter;
import dev.strobe.kafkasource.KafkaIoInternals.PrivateClass;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.values.PCollection;

/** Lets KafkaIO's splittable reader notice gaps in its partitions, and find new ones. */
public final class KafkaSplittableAdapter implements SplittableAdapter {
  /** Settings that say how to connect or where to start, and not what to read. */
  private static final Pattern ACCESS =
      Pattern.compile("(?i)consumerConfig|consumerFactoryFn|startReadTime|logTopicVerification");

  @Override
  public boolean adapts(DoFn<?, ?> fn) {
    return PrivateClass.UNBOUNDED_READER.isClassOf(fn) || PrivateClass.BOUNDED_READER.isClassOf(fn);
  }

  @Override
  public boolean isRequiredBy(String fnClassName) {
    return fnClassName.equals(PrivateClass.UNBOUNDED_READER.className)
        || fnClassName.equals(PrivateClass.BOUNDED_READER.className);
  }

  @Override
  @SuppressWarnings("unchecked") // It is the type of the reader's field.
  public boolean makePassive(DoFn<?, ?> fn) {
    return KafkaInput.makePassive(
        (Map<String, Object>) KafkaIoInternals.PrivateField.CONSUMER_CONFIG.of(fn));
  }

  @Override
  public RunSupervisor newSupervisor(InputGaps gaps) {
    return new KafkaRunSupervisor(gaps);
  }

  @Override
  public Optional<InputFinder> finderFor(List<DoFn<?, ?>> upstream, InputGaps gaps) {
    return PartitionFinder.of(upstream, gaps);
  }

  @Override
  public Optional<RestrictionMover> moverFor(DoFn<?, ?> fn) {
    return Optional.of(new KafkaRestrictionMover(fn));
  }

  @Override
  public Optional<ReaderPair> readerPairOf(String transform) {
    for (String inner : List.of(KafkaIoInternals.SOURCE_NAME, KafkaIoInternals.SPLITTABLE_NAME)) {
      if (transform.endsWith(inner)) {
        return Optional.of(
            new KafkaReaderPair(transform.substring(0, transform.length() - inner.length())));
      }
    }
    return Optional.empty();
  }

  /** A dynamic read also keeps KafkaIO's settings in an unbounded DoFn of another package. */
  @Override
  public boolean allowsChange(DoFn<?, ?> fn, String setting) {
    return PrivateClass.UNBOUNDED_READER.isClassOf(fn)
        || (ACCESS.matcher(setting).find()
            && (fn.getClass().getName().startsWith(KafkaIoInternals.PACKAGE) || neverEnds(fn)));
  }

  private static boolean neverEnds(DoFn<?, ?> fn) {
    return DoFnSignatures.signatureForDoFn(fn).isBoundedPerElement()
        == PCollection.IsBounded.UNBOUNDED;
  }
}
