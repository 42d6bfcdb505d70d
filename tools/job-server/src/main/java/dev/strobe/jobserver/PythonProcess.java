package dev.strobe.jobserver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.strobe.cli.support.PythonDryRun;
import dev.strobe.portable.server.Access;
import dev.strobe.portable.server.JobServer;
import dev.strobe.portable.worker.SocketOwners;
import dev.strobe.runner.upgrade.DryRun;
import dev.strobe.runner.upgrade.PlannedJob;
import dev.strobe.state.scratch.ScratchFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Python process of a dry run. It submits its job to a server in this process, which plans the
 * job and never starts it. {@code strobe_beam._dry_run} is the other side, and the two exchange
 * lines of JSON.
 */
public final class PythonProcess implements PythonDryRun {
  /** The entry point for the commands. */
  public static final class Starter implements PythonDryRun.Starter {
    @Override
    public PythonDryRun start(List<String> program) throws IOException {
      PythonProcess python = new PythonProcess();
      try {
        python.submit(program);
        return python;
      } catch (IOException | RuntimeException e) {
        python.close();
        throw e;
      }
    }
  }

  private static final JsonMapper JSON = new JsonMapper();
  private static final String INTERPRETER_VARIABLE = "STROBE_PYTHON";
  private static final String BYTES = "strobe:bytes";

  private final String token = SocketOwners.SYSTEM.areKnown() ? "" : UUID.randomUUID().toString();
  private final ScratchFolder scratch = ScratchFolder.create();
  private final JobServer server;
  private final Process process;
  private final CompletableFuture<PlannedJob> job;

  private PythonProcess() throws IOException {
    Access access =
        token.isEmpty() ? new Access.Owner(SocketOwners.SYSTEM) : new Access.Token(token);
    String interpreter = requireNonNullElse(System.getenv(INTERPRETER_VARIABLE), "python3");
    ProcessBuilder builder =
        new ProcessBuilder(interpreter, "-m", "strobe_beam._dry_run")
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    // The process is killed at the end, so it cannot remove its own temporary files.
    builder.environment().put("TMPDIR", scratch.newFolder("python").toString());
    try {
      this.process = builder.start();
    } catch (IOException e) {
      scratch.close();
      throw new IllegalArgumentException(
          "Cannot start %s. Set %s to the job's Python."
              .formatted(interpreter, INTERPRETER_VARIABLE),
          e);
    }
    // The dry run begins before the server listens, so that no job can start.
    this.job = DryRun.of(process::waitFor);
    this.server = new JobServer(new JobServer.Settings("127.0.0.1", 0, 0, 0, null, access));
  }

  private void submit(List<String> program) throws IOException {
    try {
      send(
          Map.of(
              "program",
              program,
              "job_address",
              server.jobAddress(),
              "expansion_address",
              server.expansionAddress(),
              "token",
              token));
      job.join();
    } catch (IOException | CompletionException e) {
      throw new IllegalArgumentException(
          "%s did not get as far as running its pipeline, or Strobe refuses it for the reason above. Give its arguments after --, and set %s if the job's Python, with strobe-beam, is not python3."
              .formatted(program.get(1), INTERPRETER_VARIABLE),
          e);
    }
  }

  @Override
  public PlannedJob job() {
    return job.join();
  }

  @Override
  public List<JsonNode> decode(String coderId, byte[] bytes, boolean isSequence) {
    try {
      send(Map.of("coder", coderId, "bytes", bytes, "is_sequence", isSequence));
      @Nullable String line = process.inputReader(UTF_8).readLine();
      if (line == null) {
        throw new IOException("The job's Python process has ended.");
      }
      JsonNode reply = JSON.readTree(line);
      if (reply.has("error")) {
        throw new IllegalArgumentException(reply.get("error").asText());
      }
      List<JsonNode> values = new ArrayList<>();
      reply.get("values").forEach(value -> values.add(withBytes(value)));
      return values;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** JSON has no bytes, and a search for a key would miss them in Base64. */
  private static JsonNode withBytes(JsonNode value) {
    if (value.has(BYTES)) {
      return BinaryNode.valueOf(Base64.getDecoder().decode(value.get(BYTES).asText()));
    } else if (value instanceof ObjectNode object) {
      object.properties().forEach(field -> field.setValue(withBytes(field.getValue())));
    } else if (value instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, withBytes(array.get(i)));
      }
    }
    return value;
  }

  private void send(Map<String, Object> message) throws IOException {
    Writer requests = process.outputWriter(UTF_8);
    requests.write(JSON.writeValueAsString(message) + "\n");
    requests.flush();
  }

  /** Kills the program, since its own handling of failures and exits must not run. */
  @Override
  public void close() {
    Stream.concat(Stream.of(process.toHandle()), process.descendants())
        .toList()
        .forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
    server.release();
    scratch.close();
  }
}
