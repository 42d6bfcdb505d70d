package dev.strobe.validation.support;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;

/** What a job has produced, in order of arrival. A replay after a restart is recorded again. */
public final class Recording<T> implements Serializable {
  private final Shared<Queue<T>> items = new Shared<>(new ConcurrentLinkedQueue<>());
  private final Shared<Set<String>> ids = new Shared<>(ConcurrentHashMap.newKeySet());

  public void add(T item) {
    items.get().add(item);
  }

  public List<T> items() {
    return new ArrayList<>(items.get());
  }

  /** Records each element as it arrives. */
  public void collect(PCollection<T> elements) {
    elements.apply(ParDo.of(new RecordFn<>(this)));
  }

  /**
   * Records each element once the work that produced it is committed. A failure just after that
   * commit skips the record, so wait for it before causing one.
   */
  public void collectCommitted(PCollection<T> elements) {
    elements.apply(ParDo.of(new RecordAfterCommitFn<>(this)));
  }

  /** Records each committed element once, whenever the job fails. It adds a step with state. */
  public void collectExactlyOnce(PCollection<T> elements) {
    elements
        .apply(
            WithKeys.<String, T>of(element -> UUID.randomUUID().toString())
                .withKeyType(TypeDescriptors.strings()))
        .setCoder(KvCoder.of(StringUtf8Coder.of(), elements.getCoder()))
        .apply(ParDo.of(new RecordOnceFn<>(this)));
  }

  static final class RecordOnceFn<T> extends DoFn<KV<String, T>, Void> {
    private final Recording<T> recording;

    RecordOnceFn(Recording<T> recording) {
      this.recording = recording;
    }

    @RequiresStableInput
    @ProcessElement
    public void process(@Element KV<String, T> element) {
      if (recording.ids.get().add(element.getKey())) {
        recording.add(element.getValue());
      }
    }
  }

  static final class RecordFn<T> extends DoFn<T, Void> {
    private final Recording<T> recording;

    RecordFn(Recording<T> recording) {
      this.recording = recording;
    }

    @ProcessElement
    public void process(@Element T element) {
      recording.add(element);
    }
  }

  static final class RecordAfterCommitFn<T> extends DoFn<T, Void> {
    private final Recording<T> recording;

    RecordAfterCommitFn(Recording<T> recording) {
      this.recording = recording;
    }

    @ProcessElement
    public void process(@Element T element, BundleFinalizer finalizer) {
      finalizer.afterBundleCommit(BoundedWindow.TIMESTAMP_MAX_VALUE, () -> recording.add(element));
    }
  }
}
