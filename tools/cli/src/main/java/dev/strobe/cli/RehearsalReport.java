package dev.strobe.cli;

import dev.strobe.cli.support.CommandRunner;
import dev.strobe.cli.support.TextTable;
import dev.strobe.operators.beam.BeamNames;
import dev.strobe.runner.rehearse.Comparison.Row;
import dev.strobe.runner.rehearse.Comparison.Verdict;
import dev.strobe.runner.rehearse.Renames;
import dev.strobe.runner.rehearse.Version.Briefing;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says what a rehearsal will do, and what it has found. */
record RehearsalReport(PrintWriter out) {
  private static final int DIFFERS = 6;
  private static final int NO_VERDICT = 7;

  /** Returns whether the version has any. */
  boolean printProblems(String version, Briefing briefing) {
    section("The %s code does not fit the commit:".formatted(version), briefing.problems());
    return !briefing.problems().isEmpty();
  }

  /** Throws if a read would disturb the real job, or would have no input. */
  static void refuseReads(Briefing old, Briefing fresh) {
    List<String> disturbing = old.disturbing().isEmpty() ? fresh.disturbing() : old.disturbing();
    if (!disturbing.isEmpty()) {
      String read = disturbing.get(0);
      throw new IllegalArgumentException(
          "\"%s\" cannot be read a second time, since it may hand out, hide or acknowledge input that the running job needs. Rehearse the rest of the job with --cut='%s'."
              .formatted(BeamNames.shortened(read), BeamNames.ofTransform(read).outermost()));
    }
    List<String> recorded = old.reads().stream().map(fresh.renames()::ofTransform).toList();
    for (String read : fresh.reads()) {
      if (!recorded.contains(BeamNames.shortened(read))) {
        throw new IllegalArgumentException(
            "Only the new code has the read \"%s\", so it would get no input. Map its old name with --transformNameMapping, or leave it out with --cut='%s'."
                .formatted(BeamNames.shortened(read), BeamNames.ofTransform(read).outermost()));
      }
    }
  }

  void printBriefing(String commit, Briefing old, Briefing fresh) {
    print("Rehearsing on a private copy of commit %s.".formatted(commit));
    section("The new code changes the copy's state:", fresh.changes());
    section(
        "Read once by the old code, which acknowledges nothing, and played to both:",
        old.reads().stream()
            .map(read -> BeamNames.ofTransform(read).outermost())
            .distinct()
            .toList());
    Map<String, String> cuts = new LinkedHashMap<>();
    old.cuts().forEach((name, reason) -> cuts.put(fresh.renames().ofTransform(name), reason));
    cuts.putAll(fresh.cuts());
    section(
        "Switched off:",
        cuts.entrySet().stream().map(cut -> cut.getKey() + ": " + cut.getValue()).toList());
    section(
        "These DoFns of yours really run, up to three times. If one writes or calls anything, that happens, unless you --cut it:",
        inEither(old, fresh, Briefing::doFns));
    section(
        "These transforms really run too, with any functions that you gave them:",
        inEither(old, fresh, Briefing::others));
    print("");
    out.flush();
  }

  private static List<String> inEither(
      Briefing old, Briefing fresh, Function<Briefing, List<String>> names) {
    Renames renames = fresh.renames();
    return Stream.concat(
            names.apply(fresh).stream(), names.apply(old).stream().map(renames::ofTransform))
        .distinct()
        .toList();
  }

  /** Returns the exit status. */
  int printRows(List<Row> rows) {
    print("");
    TextTable table =
        new TextTable(
            out,
            List.of("Step", "Same", "Only old", "Only new", "Verdict"),
            column -> column > 0 && column < 4);
    for (Row row : rows) {
      table.add(
          List.of(
              row.step(),
              "%,d".formatted(row.same()),
              "%,d".formatted(row.onlyOld()),
              "%,d".formatted(row.onlyNew()),
              row.verdict().name().toLowerCase(Locale.ROOT)));
    }
    table.flush();
    Optional<String> differs = first(rows, Verdict.DIFFERS);
    Optional<String> varies = first(rows, Verdict.VARIES);
    for (Row row : rows) {
      // The steps in between mostly repeat the first one's examples.
      Optional<String> step = Optional.of(row.step());
      boolean showsExamples = row.isWritten() || step.equals(differs) || step.equals(varies);
      Stream<String> examples = showsExamples ? row.examples().stream() : Stream.empty();
      section(row.step(), Stream.concat(row.notes().stream(), examples).toList());
    }
    print("");
    varies.ifPresent(
        step ->
            print(
                "From \"%s\" on, the old code differs from itself, so the new code is not to blame for the steps that vary. Look for a clock, a random number or a call to another system."
                    .formatted(step)));
    differs.ifPresent(step -> print("The first step that differs is \"%s\".".formatted(step)));
    if (differs.isPresent() || varies.isPresent()) {
      return differs.isPresent() ? DIFFERS : NO_VERDICT;
    }
    if (rows.stream().allMatch(row -> row.same() == 0)) {
      print("There was no output to compare. Raise --seconds, or start from an older --commit.");
      return NO_VERDICT;
    }
    print("The output is the same.");
    return 0;
  }

  private static Optional<String> first(List<Row> rows, Verdict verdict) {
    return rows.stream().filter(row -> row.verdict() == verdict).map(Row::step).findFirst();
  }

  private void section(String title, Collection<String> lines) {
    if (!lines.isEmpty()) {
      print("\n" + title);
      lines.forEach(line -> print("  " + line));
    }
  }

  private void print(String line) {
    out.println(CommandRunner.printable(line));
  }
}
