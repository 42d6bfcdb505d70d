package dev.strobe.runner.inspect;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.operators.element.Codec;
import dev.strobe.operators.element.KeyHasher;
import dev.strobe.operators.layout.Encoding;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.LayoutChange;
import dev.strobe.operators.stored.StateScanner;
import dev.strobe.runner.upgrade.SavedJob;
import dev.strobe.state.ByteStore;
import dev.strobe.state.CheckpointReader;
import dev.strobe.state.KeyGroupRange;
import dev.strobe.state.StoreVersion;
import dev.strobe.state.scratch.ScratchFolder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the state of a pinned commit from temporary copies, so that its job is undisturbed. */
public final class CommittedState {
  private static final long BYTES_WORTH_A_REPORT = 64 << 20;

  /** The size of one key: the number and encoded bytes of its values, in all its windows. */
  public record KeySize(String transform, JsonNode key, long values, long bytes) {}

  private final CheckpointReader checkpoint;
  private final SavedJob job;
  private final Consumer<String> messages;
  private final Map<String, Layout> planned;
  private final WorkerDecoder worker;

  /** Warnings and progress reports go to {@code messages}. */
  public CommittedState(CheckpointReader checkpoint, SavedJob job, Consumer<String> messages) {
    this(checkpoint, job, messages, Map.of(), WorkerDecoder.NONE);
  }

  /** Also decodes another SDK's values, with the coders of the job that has the planned layouts. */
  public CommittedState(
      CheckpointReader checkpoint,
      SavedJob job,
      Consumer<String> messages,
      Map<String, Layout> planned,
      WorkerDecoder worker) {
    this.planned = planned;
    this.worker = worker;
    this.checkpoint = checkpoint;
    this.job = job;
    this.messages = messages;
  }

  /** Passes on a step's entries: all, or those of one state id, or of one key in its text form. */
  public void forEach(
      String step, @Nullable String stateId, @Nullable String key, Consumer<StateEntry> entries) {
    Layout layout = job.layoutOf(step);
    var visitor =
        new StepEntries(
            BeamNames.shortened(step),
            shownLayoutOf(step),
            stateId,
            key,
            entries,
            encoding -> decoderOf(step, encoding));
    byte[] encoded =
        key == null || !layout.hasRows() ? null : encode(key, requireNonNull(layout.keys()));
    if (encoded == null) {
      read(step, range -> true, store -> StateScanner.scan(layout, store, visitor));
      return;
    }
    int hash =
        new KeyHasher(requireNonNull(layout.keys()).toCoder()).hash(encoded, 0, encoded.length);
    read(
        step,
        range -> range.contains(KeyHasher.keyGroupOf(hash)),
        store -> StateScanner.scanKey(layout, store, encoded, visitor));
  }

  /** Returns the largest keys first. The step must have keyed state. */
  public List<KeySize> largestKeys(String step, int limit) {
    Layout layout = job.layoutOf(step);
    LargestKeys largest = new LargestKeys(limit);
    read(step, range -> true, store -> StateScanner.scan(layout, store, largest));
    JsonDecoder keys = decoderOf(step, requireNonNull(shownLayoutOf(step).keys()));
    return largest.finish().stream()
        .map(
            found ->
                new KeySize(
                    BeamNames.shortened(step), keys.decode(found.key), found.values, found.bytes))
        .toList();
  }

  public Layout shownLayoutOf(String step) {
    Layout saved = job.layoutOf(step);
    return withSameCoders(step)
        .map(now -> saved.withWorkerEncodings(now.workerEncodings()))
        .orElse(saved)
        .asShown();
  }

  private JsonDecoder decoderOf(String step, Encoding encoding) {
    return decoderOf(step, encoding, messages);
  }

  /** Returns a decoder for a part of the step's {@linkplain #shownLayoutOf shown layout}. */
  public JsonDecoder decoderOf(String step, Encoding encoding, Consumer<String> warnings) {
    WorkerDecoder changed =
        (coderId, bytes, isSequence) -> {
          throw new IllegalArgumentException(
              "The named job has no such step, or has other coders for it");
        };
    boolean cannotDecode = !worker.equals(WorkerDecoder.NONE) && withSameCoders(step).isEmpty();
    return new JsonDecoder(encoding, cannotDecode ? changed : worker, warnings);
  }

  /** Returns the step's planned layout, unless its coders would misread the stored bytes. */
  private Optional<Layout> withSameCoders(String step) {
    Layout saved = job.layoutOf(step);
    return Optional.ofNullable(planned.get(step))
        .filter(now -> new LayoutChange(saved, now, Map.of()).problems().isEmpty())
        .filter(
            now ->
                saved.functions().entrySet().stream()
                    .filter(role -> role.getKey().contains("coder"))
                    .allMatch(
                        role ->
                            role.getValue()
                                .differencesTo(
                                    now.functions().getOrDefault(role.getKey(), role.getValue()))
                                .isEmpty()));
  }

  /** Encodes a key that was given as text. Null if the key can be found only by a full scan. */
  private static byte @Nullable [] encode(String key, Encoding encoding) {
    boolean isNumber = key.matches("-?[0-9]{1,18}");
    return switch (encoding.kind()) {
      case "String" -> Codec.of(encoding.toCoder()).toBytes(key);
      case "Long" -> isNumber ? Codec.of(encoding.toCoder()).toBytes(Long.valueOf(key)) : null;
      case "Integer" ->
          isNumber ? Codec.of(encoding.toCoder()).toBytes((int) Long.parseLong(key)) : null;
      default -> null;
    };
  }

  private void read(String step, Predicate<KeyGroupRange> wanted, Consumer<ByteStore> reader) {
    try (ScratchFolder scratch = ScratchFolder.create()) {
      for (StoreVersion version : job.commit().storesNamed(step)) {
        if (wanted.test(version.range())) {
          if (version.sizeInBytes() >= BYTES_WORTH_A_REPORT) {
            messages.accept(
                "Reading %,d MB of \"%s\", key groups %s"
                    .formatted(
                        version.sizeInBytes() / 1_000_000,
                        BeamNames.shortened(step),
                        version.range()));
          }
          checkpoint.read(version, scratch.path(), reader);
        }
      }
    }
  }
}
