import java.io.EOFException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.net.StandardProtocolFamily;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.beam.runners.flink.FlinkRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.util.construction.SplittableParDo;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;

/**
 * One Flink cluster that runs a job for each connection to a Unix socket. {@code FlinkJob} is the
 * other end. Java runs this file from source, so that the build needs no Flink.
 */
public final class FlinkServer {
  private final MiniCluster cluster;
  private final Path socket;
  private JobID job;
  private boolean started;
  private CompletableFuture<JobResult> result;

  private FlinkServer(MiniCluster cluster, Path socket) {
    this.socket = socket;
    this.cluster = cluster;
  }

  /** The argument is the socket's file. The server ends when that is deleted. */
  public static void main(String[] args) throws Exception {
    Path socket = Path.of(args[0]);
    MiniCluster cluster = startCluster();
    ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    server.bind(UnixDomainSocketAddress.of(socket));
    server.configureBlocking(false);
    while (Files.exists(socket)) {
      SocketChannel client = server.accept();
      if (client == null) {
        Thread.sleep(25);
      } else {
        new Thread(() -> new FlinkServer(cluster, socket).serve(client)).start();
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static MiniCluster startCluster() throws Exception {
    Configuration settings = new Configuration();
    for (String key :
        List.of(
            "jobmanager.bind-host",
            "jobmanager.rpc.address",
            "taskmanager.bind-host",
            "taskmanager.host",
            "rest.bind-address",
            "rest.address")) {
      settings.setString(key, "127.0.0.1");
    }
    settings.setString("rest.bind-port", "0");
    settings.setString("taskmanager.memory.managed.size", "1g");
    settings.setString("taskmanager.memory.network.min", "256m");
    settings.setString("taskmanager.memory.network.max", "256m");
    settings.setString("taskmanager.memory.segment-size", "16k");
    settings.setString("classloader.check-leaked-classloader", "false");
    // Beam keeps the interfaces of options in a static field.
    settings.setString(
        "classloader.parent-first-patterns.additional",
        "org.apache.beam.runners.flink.FlinkPipelineOptions;"
            + "org.apache.beam.runners.flink.FlinkStateBackendFactory;"
            + "org.apache.beam.runners.flink.VersionDependentFlinkPipelineOptions");
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(16)
                .build());
    cluster.start();
    return cluster;
  }

  private void serve(SocketChannel client) {
    try (client) {
      var in = new ObjectInputStream(Channels.newInputStream(client));
      var out = new ObjectOutputStream(Channels.newOutputStream(client));
      while (true) {
        String[] request = (String[]) in.readObject();
        try {
          out.writeObject(new String[] {"ok", answer(request)});
        } catch (Exception | LinkageError e) {
          StringWriter trace = new StringWriter();
          e.printStackTrace(new PrintWriter(trace));
          out.writeObject(new String[] {"failed", trace.toString()});
        }
      }
    } catch (EOFException e) {
      // The client has finished.
    } catch (Exception e) {
      e.printStackTrace();
    } finally {
      if (result != null && !result.isDone()) {
        cancel();
      }
    }
  }

  /** A task that ignores this would keep its slot and a processor for ever. */
  private void cancel() {
    cluster.cancelJob(job);
    try {
      result.get(20, TimeUnit.SECONDS);
    } catch (Exception e) {
      System.err.println("The job " + job + " cannot be cancelled, so the cluster ends.");
      socket.toFile().delete();
    }
  }

  private String answer(String[] request) throws Exception {
    return switch (request[0]) {
      case "submit" ->
          submit(request[1], request[2], Arrays.copyOfRange(request, 3, request.length));
      case "status" -> status();
      case "stop" -> stop(request[1], request[2]);
      default -> throw new IllegalArgumentException(request[0]);
    };
  }

  /** Unless the scenarios are on the class path, each job loads them anew. */
  private String submit(String classes, String savepoint, String[] options) throws Exception {
    URL[] urls = {Path.of(classes).toUri().toURL()};
    ClassLoader loader = new URLClassLoader(urls, ClassLoader.getSystemClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    Class<?> scenarios = loader.loadClass("dev.strobe.flinktests.Scenarios");
    Pipeline pipeline =
        (Pipeline) scenarios.getMethod("pipeline", String[].class).invoke(null, (Object) options);
    // FlinkRunner.run does the same, but would start a cluster of its own.
    SplittableParDo.convertReadBasedSplittableDoFnsToPrimitiveReadsIfNecessary(pipeline);
    Method translate = FlinkRunner.class.getDeclaredMethod("getJobGraph", Pipeline.class);
    translate.setAccessible(true);
    JobGraph graph =
        (JobGraph) translate.invoke(FlinkRunner.fromOptions(pipeline.getOptions()), pipeline);
    // The runner looks for a source's class only in its own class loader, so it is loaded anew too.
    URL runner = FlinkRunner.class.getProtectionDomain().getCodeSource().getLocation();
    if (scenarios.getClassLoader() == loader) {
      graph.setClasspaths(List.of(urls[0], runner));
    }
    if (!savepoint.isEmpty()) {
      graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(savepoint, false));
    }
    Thread.currentThread().setContextClassLoader(ClassLoader.getSystemClassLoader());
    job = cluster.submitJob(graph).get().getJobID();
    result = cluster.requestJobResult(job);
    return "";
  }

  private String status() throws Exception {
    if (result.isDone()) {
      result.get().toJobExecutionResult(ClassLoader.getSystemClassLoader());
      return "finished";
    }
    if (!started && cluster.getJobStatus(job).get() == JobStatus.RUNNING) {
      started = true;
      for (var task : cluster.getExecutionGraph(job).get().getAllExecutionVertices()) {
        started &=
            task.getExecutionState() == ExecutionState.RUNNING
                || task.getExecutionState() == ExecutionState.FINISHED;
      }
    }
    return started ? "running" : "starting";
  }

  private String stop(String kind, String folder) throws Exception {
    String location;
    if (kind.equals("CHECKPOINT")) {
      location = cluster.triggerCheckpoint(job).get();
      cluster.cancelJob(job).get();
    } else if (kind.equals("DRAINED")) {
      location = cluster.stopWithSavepoint(job, folder, true, SavepointFormatType.CANONICAL).get();
    } else {
      location =
          cluster.stopWithSavepoint(job, folder, false, SavepointFormatType.valueOf(kind)).get();
    }
    result.get();
    return location;
  }
}
