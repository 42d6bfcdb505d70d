package dev.strobe.cli;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.cli.support.BaseCommand;
import dev.strobe.cli.support.JobJars;
import dev.strobe.execution.plan.Plan;
import dev.strobe.execution.plan.Splitter;
import dev.strobe.execution.plan.Stage;
import dev.strobe.execution.plan.Step;
import dev.strobe.operators.layout.Layout;
import dev.strobe.operators.layout.TimerIds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description =
        "Prints a job's stages, their state and the fast paths that were chosen. It runs the job's main method as far as Pipeline.run().",
    footer = {
      "%nExamples:",
      "  strobe explain --jar=job.jar -- --topic=orders",
      "  strobe explain --yaml=job.yaml"
    })
final class Explain extends BaseCommand {
  record Explanation(String kind, List<StageLine> stages) {}

  record StageLine(int number, String tasks, List<String> inputs, List<StepLine> steps) {}

  record StepLine(String name, String method, Map<String, String> state, List<String> timers) {}

  @Mixin private JobJars jars = new JobJars();
  @Mixin private JobMain job = new JobMain();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Parameters(paramLabel = "JOB_OPTION", description = "The job's own arguments, after --.")
  private List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (jars.needNewProcess()) {
      return jars.runAgain(command);
    }
    Plan plan = job.dryRun(jars, arguments).job().plan();
    Explanation explanation =
        new Explanation(
            plan.kind() == Plan.Kind.BATCH ? "batch" : "streaming",
            IntStream.range(0, plan.stages().size())
                .mapToObj(stage -> describe(plan, stage))
                .toList());
    if (json) {
      out().println(new JsonMapper().writeValueAsString(explanation));
    } else {
      linesOf(explanation).forEach(this::print);
    }
    out().flush();
    return ExitCode.OK;
  }

  private static StageLine describe(Plan plan, int index) {
    Stage stage = plan.stages().get(index);
    Splitter splitter = stage.splitter();
    String tasks =
        stage.tasks() == Stage.PARALLELISM
            ? "as many tasks as --parallelism"
            : stage.tasks() + " task";
    return new StageLine(
        index + 1,
        splitter != null && splitter.needsTaskPerSplit() ? "a task for each split" : tasks,
        plan.edgesInto(index).stream()
            .map(
                edge ->
                    "%s from stage %d"
                        .formatted(
                            edge.kind().name().toLowerCase(Locale.ROOT), edge.from().stage() + 1))
            .distinct()
            .toList(),
        stage.steps().stream().map(Explain::describe).toList());
  }

  private static StepLine describe(Step step) {
    Map<String, String> state = new LinkedHashMap<>();
    List<String> timers = new ArrayList<>();
    String stored = step.stateLayout();
    if (stored != null) {
      Layout layout = Layout.parse(stored).asShown();
      String byKey = layout.keys() == null ? "" : ", by key of " + layout.keys();
      layout.slots().forEach((id, field) -> state.put(id, field + byKey));
      layout.timers().keySet().forEach(id -> timers.add(TimerIds.declared(id)));
    }
    return new StepLine(step.path().label(), step.factory().describe(), state, timers);
  }

  private static List<String> linesOf(Explanation explanation) {
    List<String> lines = new ArrayList<>(List.of("A %s job.".formatted(explanation.kind())));
    for (StageLine stage : explanation.stages()) {
      lines.add("");
      lines.add(
          "Stage %d, with %s%s"
              .formatted(
                  stage.number(),
                  stage.tasks(),
                  stage.inputs().stream()
                      .map(input -> "; " + input)
                      .collect(Collectors.joining())));
      for (StepLine step : stage.steps()) {
        lines.add("  " + step.name() + (step.method().isEmpty() ? "" : ": " + step.method()));
        step.state().forEach((id, type) -> lines.add("    state " + id + ": " + type));
        step.timers().forEach(id -> lines.add("    timer " + id));
      }
    }
    return lines;
  }
}
