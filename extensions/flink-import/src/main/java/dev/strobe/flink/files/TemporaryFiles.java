package dev.strobe.flink.files;

import dev.strobe.flink.beam.SavedElements;
import dev.strobe.flink.beam.SavedValues;
import dev.strobe.flink.format.SavedOperator;
import dev.strobe.flink.waiting.BufferedOutput;
import dev.strobe.flink.waiting.OperatorStates;
import dev.strobe.operators.element.ElementType;
import dev.strobe.translation.primitives.InFlightSteps;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.io.FileBasedSink.FileResult;
import org.apache.beam.sdk.io.fs.ResolveOptions.StandardResolveOptions;

/** The files that a write had written on Flink, and had yet to give their final names. */
final class TemporaryFiles<D> {
  private static final String WRITING = FileWrite.SHARDED + "/WriteShardsIntoTempFiles";
  private static final String GATHERING =
      "/GatherTempFileResults/Gather bundles/ParMultiDo(GatherBundlesPerWindow)";
  private static final String SETTING = "tempDirectory";

  private final FileWrite<?, D> write;
  private final List<FileResult<D>> files = new ArrayList<>();
  private final List<SavedOperator> holders = new ArrayList<>();

  TemporaryFiles(FileWrite<?, D> write) {
    this.write = write;
    holderOf(WRITING).ifPresent(from -> read(from, listCoder().getElemCoder(), files::add));
    holderOf(GATHERING).ifPresent(from -> read(from, listCoder(), files::addAll));
  }

  List<FileResult<D>> files() {
    return files;
  }

  /** The operators in whose buffered output the files are listed. */
  List<SavedOperator> holders() {
    return holders;
  }

  /**
   * Finalizing moves a file. So a trial that writes elsewhere would take records out of the real
   * job's output, and Beam passes over a temporary file that is gone.
   */
  void refuseThoseOfAnotherFolder() {
    if (files.isEmpty() || write.plan().job().ignoresSetting(write.finalizing().name(), SETTING)) {
      return;
    }
    String own =
        write
            .sink()
            .getTempDirectoryProvider()
            .get()
            .getCurrentDirectory()
            .resolve(".temp-beam", StandardResolveOptions.RESOLVE_FILE)
            .toString();
    files.stream()
        .map(file -> file.getTempFilename().getCurrentDirectory().toString())
        .filter(folder -> !folder.startsWith(own))
        .findFirst()
        .ifPresent(
            folder ->
                write
                    .plan()
                    .refuse(
                        "\"%s\" now writes to another folder, and would move Flink's unfinished files out of %s. For a trial, leave them there with --transformNameMapping='{\"%1$s\":\"\"}'. To take them along in the real move, add --acceptChange='%1$s:%s'"
                            .formatted(write.name(), folder, SETTING)));
  }

  private Optional<SavedOperator> holderOf(String part) {
    return write
        .operator(part)
        .filter(operator -> OperatorStates.filled(operator, BufferedOutput.STATE).isPresent());
  }

  private <E> void read(SavedOperator from, Coder<E> coder, Consumer<E> action) {
    SavedElements<E> elements =
        new SavedElements<>(
            SavedValues.unchanged(write.name(), coder), lists().windowing().getWindowFn());
    BufferedOutput.read(from, 0, elements, element -> action.accept(element.getValue()));
    holders.add(from);
  }

  @SuppressWarnings("unchecked") // This is the type in Beam's expansion.
  private ListCoder<FileResult<D>> listCoder() {
    return (ListCoder<FileResult<D>>) lists().coder();
  }

  private ElementType<?> lists() {
    return InFlightSteps.doFnOf(write.finalizing()).orElseThrow().input();
  }
}
