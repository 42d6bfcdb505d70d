package dev.strobe.flinktests;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes and tries fixtures from a command line. The README lists the commands. */
public final class FlinkTool {
  private FlinkTool() {}

  /** A lone {@code +} separates commands, which then share their clusters. */
  public static void main(String[] args) {
    int status = 0;
    List<String> rest = new ArrayList<>(List.of(args));
    rest.add("+");
    for (int end = rest.indexOf("+"); end >= 0; end = rest.indexOf("+")) {
      List<String> command = rest.subList(0, end);
      try {
        run(command.get(0), command.subList(1, end));
        System.out.println("Done: " + String.join(" ", command));
      } catch (Exception | AssertionError e) {
        System.out.println("Failed: " + String.join(" ", command));
        e.printStackTrace(System.out);
        status = 1;
      }
      rest = rest.subList(end + 1, rest.size());
    }
    System.exit(status);
  }

  private static void run(String command, List<String> args)
      throws IOException, InterruptedException {
    List<String> words = args.stream().skip(1).toList();
    switch (command) {
      case "make" -> Fixtures.save(args.get(0), StoppedJob.onFlink(new Setup(words)));
      case "remake" -> remake(args.isEmpty() ? allFixtures() : args);
      case "finish" ->
          Fixtures.open(args.get(0)).assertFinishesOnStrobe(words.toArray(String[]::new));
      case "finish-on-flink" -> {
        StoppedJob job = Fixtures.open(args.get(0));
        job.assertCompletedBy(job.finishOnFlink());
      }
      case "serve" -> serve(Files.createDirectories(Path.of(args.get(0))));
      default -> throw new IllegalArgumentException("There is no command " + command);
    }
  }

  private static List<String> allFixtures() throws IOException {
    return Trees.files(Fixtures.FOLDER).stream()
        .map(file -> file.toString().replaceFirst("\\.zip$", ""))
        .toList();
  }

  private static void remake(List<String> names) throws IOException, InterruptedException {
    for (String name : names) {
      Fixtures.save(name, StoppedJob.onFlink(Fixtures.open(name).setup()));
    }
  }

  private static void serve(Path folder) throws IOException, InterruptedException {
    for (FlinkLine line : FlinkLine.values()) {
      if (!Files.exists(folder.resolve(line.toString()))) {
        FlinkCluster.start(line, folder, "");
      }
    }
  }
}
