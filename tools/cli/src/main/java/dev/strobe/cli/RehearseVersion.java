package dev.strobe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.strobe.cli.support.BaseCommand;
import dev.strobe.cli.support.JobJars;
import dev.strobe.cli.support.PythonDryRun;
import dev.strobe.execution.job.DaemonThreads;
import dev.strobe.runner.inspect.WorkerDecoder;
import dev.strobe.runner.rehearse.Recording;
import dev.strobe.runner.rehearse.Renames;
import dev.strobe.runner.rehearse.Version;
import dev.strobe.runner.upgrade.DryRun;
import dev.strobe.runner.upgrade.PlannedJob;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/**
 * The process that holds one version of a job for {@link Rehearse}. It answers each line of JSON on
 * its input with one on its output, and ends with its input.
 */
@Command(name = RehearseVersion.NAME, hidden = true)
@SuppressWarnings("NullAway.Init") // Set by picocli.
final class RehearseVersion extends BaseCommand {
  static final String NAME = "rehearse-version";

  /** Starts each reply, since the JVM may print lines of its own. */
  static final String REPLY = "strobe-reply ";

  static final JsonMapper JSON = new JsonMapper();

  /**
   * It records if it has a limit, plays if it has a recording, and otherwise asks for a briefing.
   */
  record Request(
      List<String> cuts,
      String folder,
      Recording.@Nullable Limit limit,
      @Nullable Recording recording,
      Renames renames) {}

  @Mixin private JobJars jars = new JobJars();
  @Mixin private JobMain job = new JobMain();

  @Parameters(index = "0")
  private String savepoint;

  @Parameters(index = "1..*")
  private List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    BlockingQueue<String> requests = listen();
    DryRun.setLocation(savepoint);
    DryRun.keepStepsApart();
    try (PythonDryRun python = job.dryRunIfPython(arguments)) {
      PlannedJob planned = python == null ? job.dryRun(jars, arguments) : python.job();
      WorkerDecoder worker = python == null ? WorkerDecoder.NONE : python;
      while (true) {
        Request request = JSON.readValue(requests.take(), Request.class);
        try {
          reply("result", answer(new Version(planned, worker, savepoint, request.cuts()), request));
        } catch (Version.FailedException e) {
          reply("failure", requireNonNull(e.getMessage()));
        }
      }
    } catch (IllegalArgumentException e) {
      reply("refusal", String.valueOf(e.getMessage()));
      return 0;
    }
  }

  private static Object answer(Version version, Request request)
      throws IOException, InterruptedException {
    Path folder = Path.of(request.folder());
    if (request.limit() != null) {
      return version.record(folder, request.limit());
    }
    return request.recording() == null
        ? version.briefing()
        : version.play(request.recording(), request.renames(), folder);
  }

  private void reply(String kind, Object value) throws IOException {
    out().println(REPLY + JSON.writeValueAsString(Map.of(kind, value)));
    out().flush();
  }

  /** Halts at the input's end, even in a run, and without the shutdown hooks of the job's code. */
  private static BlockingQueue<String> listen() {
    BlockingQueue<String> requests = new LinkedBlockingQueue<>();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.setIn(InputStream.nullInputStream());
    Runnable listen =
        () -> {
          try {
            in.lines().forEach(requests::add);
          } finally {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            Runtime.getRuntime().halt(0);
          }
        };
    new DaemonThreads("strobe-rehearse").newThread(listen).start();
    return requests;
  }

  /** The other side: a process that is being started, and the requests to it. */
  record Client(String version, Process process) implements AutoCloseable {
    <T> T ask(Request request, Class<T> type) throws IOException {
      try {
        process.outputWriter(UTF_8).append(JSON.writeValueAsString(request)).append('\n').flush();
      } catch (IOException ended) {
        // Its output says why.
      }
      JsonNode reply =
          JSON.readTree(
              process
                  .inputReader(UTF_8)
                  .lines()
                  .filter(line -> line.startsWith(REPLY))
                  .findFirst()
                  .orElseThrow(() -> failure("Its process has ended."))
                  .substring(REPLY.length()));
      if (reply.has("failure")) {
        throw failure(reply.get("failure").asText());
      } else if (reply.has("refusal")) {
        throw new IllegalArgumentException(
            "The %s code cannot be rehearsed. %s"
                .formatted(version, reply.get("refusal").asText()));
      }
      return JSON.treeToValue(reply.get("result"), type);
    }

    private Version.FailedException failure(String text) {
      return new Version.FailedException("The %s code fails. %s".formatted(version, text));
    }

    @Override
    public void close() {
      List<ProcessHandle> workers = process.descendants().toList();
      process.destroyForcibly();
      workers.forEach(ProcessHandle::destroyForcibly);
      process.onExit().join();
    }
  }
}
