package dev.strobe.benchmarks.takeover;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.benchmarks.report.ReportTable;
import dev.strobe.benchmarks.report.Samples;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The seconds that make up a {@link Gap}, for a checkpoint in a folder. */
record Phases(double untilClaim, double untilProcessing, double untilOutput) {

  /** Call it before a further process claims the checkpoint. */
  static Phases of(long eventMillis, Gap gap, Path checkpoint, ChildJvm<?> successor)
      throws IOException, InterruptedException {
    long claimMillis =
        Arrays.stream(Objects.requireNonNull(checkpoint.resolve("claims").toFile().listFiles()))
            .filter(file -> file.getName().endsWith(".claim"))
            .mapToLong(file -> file.lastModified())
            .max()
            .orElseThrow();
    long callMillis = StrobeCounting.awaitFirstCall(successor);
    return new Phases(
        (claimMillis - eventMillis) / 1e3,
        (callMillis - claimMillis) / 1e3,
        gap.seconds() - (callMillis - eventMillis) / 1e3);
  }

  static ReportTable table(List<Phases> all) {
    var table = new ReportTable("phase", "seconds");
    table.addRow("from the event to the claim", Samples.of(all, Phases::untilClaim));
    table.addRow("to the first call of the DoFn", Samples.of(all, Phases::untilProcessing));
    table.addRow("to the first committed result", Samples.of(all, Phases::untilOutput));
    return table;
  }
}
