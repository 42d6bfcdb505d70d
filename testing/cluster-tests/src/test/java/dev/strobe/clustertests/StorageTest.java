package dev.strobe.clustertests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strobe.flink.format.Savepoints;
import dev.strobe.hadoop.HadoopProvider;
import dev.strobe.runner.ExecutionMode;
import dev.strobe.s3.S3Provider;
import dev.strobe.state.Checkpoint;
import dev.strobe.state.CheckpointFactory;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import dev.strobe.testing.ConsoleApi;
import dev.strobe.testing.Job;
import dev.strobe.testing.SharedKafka;
import dev.strobe.testing.Topic;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.WithKeys;
import org.apache.beam.sdk.values.KV;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.joda.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/** What a checkpoint needs of its storage, on a real S3 server and on HDFS. */
class StorageTest {
  private static MiniDFSCluster hdfs;

  @AfterAll
  static void stopHdfs() {
    if (hdfs != null) {
      hdfs.close();
    }
  }

  private static String newLocation(String scheme) throws IOException {
    if (scheme.equals("s3")) {
      return S3Server.newLocation();
    }
    Network.requireLoopbackOnly();
    if (hdfs == null) {
      hdfs = new MiniDFSCluster.Builder(new Configuration(), new File("target/hdfs")).build();
    }
    return hdfs.getURI() + "/jobs/" + UUID.randomUUID();
  }

  private static CheckpointStorage open(String scheme) throws IOException {
    return (scheme.equals("s3") ? new S3Provider() : new HadoopProvider())
        .open(URI.create(newLocation(scheme)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "hdfs"})
  void ofManyWhoCreateOneFileExactlyOneSucceeds(String scheme) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (CheckpointStorage storage = open(scheme)) {
      List<Callable<Integer>> rivals =
          IntStream.range(0, 8)
              .<Callable<Integer>>mapToObj(
                  rival ->
                      () -> {
                        try {
                          storage.create("claims/one", out -> out.write(rival));
                          return rival;
                        } catch (FileAlreadyExistsException e) {
                          return -1;
                        }
                      })
              .toList();
      List<Integer> outcomes = new ArrayList<>();
      for (Future<Integer> outcome : threads.invokeAll(rivals)) {
        outcomes.add(outcome.get());
      }
      try (InputStream stored = storage.read("claims/one")) {
        assertThat(outcomes).filteredOn(outcome -> outcome >= 0).containsExactly(stored.read());
      }
      assertThat(storage.list("")).containsExactly("claims");
      assertThat(storage.list("claims")).containsExactly("one");
    } finally {
      threads.shutdown();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "hdfs"})
  void aLargeFileIsCreatedOnceAndReadFromAnywhere(String scheme) throws IOException {
    byte[] bytes = new byte[17 << 20];
    new Random(1).nextBytes(bytes);
    Content content = out -> out.write(bytes);
    try (CheckpointStorage storage = open(scheme)) {
      storage.create("data/large", content);
      assertThatThrownBy(() -> storage.create("data/large", content))
          .isInstanceOf(FileAlreadyExistsException.class);
      try (InputStream in = storage.read("data/large")) {
        assertThat(in.readNBytes(7)).isEqualTo(Arrays.copyOf(bytes, 7));
        in.skipNBytes(16 << 20);
        assertThat(in.readAllBytes())
            .isEqualTo(Arrays.copyOfRange(bytes, 7 + (16 << 20), bytes.length));
      }
      storage.delete("data/large");
      storage.delete("data/large");
      assertThatThrownBy(() -> storage.read("data/large")).isInstanceOf(NoSuchFileException.class);
      assertThat(storage.list("nothing")).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "hdfs"})
  void aJobResumesOnSparkFromWhatItWroteEmbedded(String scheme) throws IOException {
    String checkpoint = "--checkpointLocation=" + newLocation(scheme);
    Topic input = Topic.create(1);
    Topic output = Topic.create(1);
    int sent = 0;
    for (List<String> options :
        List.of(List.of(checkpoint), List.of(checkpoint, "--cluster=local[2]"))) {
      input.sendAll(IntStream.range(sent, sent + 100).mapToObj(String::valueOf).toList());
      sent += 100;
      Pipeline pipeline =
          Job.pipeline(
              ExecutionMode.MICRO_BATCH,
              Stream.concat(options.stream(), Stream.of("--availableNow")).toArray(String[]::new));
      CountingJob.addTo(
          pipeline, SharedKafka.KAFKA.bootstrapServers(), input.name(), output.name(), () -> {});
      Job.runToEnd(pipeline);
      CountingJob.assertExact(output, sent);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "hdfs"})
  void aJobStartsFromASavepointOfFlinks(String scheme, @TempDir File checkpoint)
      throws IOException {
    String location = newLocation(scheme);
    try (CheckpointStorage storage = CheckpointStorage.toRead(location)) {
      List<String> files = JobFromFlink.copySavepointTo(storage);
      Job.runToEnd(
          JobFromFlink.pipeline(location.replace("s3:", "s3a:") + "/_metadata", checkpoint));
      assertThat(storage.list("")).containsExactlyInAnyOrderElementsOf(files);
      String file = files.stream().filter(name -> !name.equals("_metadata")).findAny().get();
      storage.delete(file);
      assertThatThrownBy(() -> Savepoints.open(location))
          .hasMessageContaining("The savepoint's file " + location + "/" + file + " is missing");
    }
  }

  @Test
  @Tag("slow")
  void theConsoleOfAJobOnSparkMakesSavepointsThatOtherJobsStartFrom(@TempDir File folder)
      throws IOException {
    List<String> savepoints = List.of(newLocation("s3"), newLocation("hdfs"));
    ConsoleApi console = ConsoleApi.onFreePort();
    try (Job job =
        startCounting(console, "--cluster=local[2]", "--checkpointLocation=" + folder + "/first")) {
      job.eventually(
          () -> {
            assertThat(console.send("GET", "readyz", null).body()).startsWith("HEALTHY");
            assertThat(console.transform("Count").path("figures").path("stateBytes").asLong())
                .isPositive();
          });
      assertThat(console.get("job").path("onCluster").asBoolean()).isTrue();
      for (String savepoint : savepoints) {
        JsonNode made = console.post("savepoint", "folder", savepoint);
        assertThat(made.path("savepoint").asText()).as("%s", made).startsWith(savepoint);
      }
    }
    for (String savepoint : savepoints) {
      String location = "--checkpointLocation=" + folder + "/" + UUID.randomUUID();
      try (Job job = startCounting(console, "--fromSavepoint=" + savepoint, location)) {
        job.eventually(
            () -> assertThat(console.get("metrics").findValuesAsText("name")).contains("known"));
        assertThat(console.get("metrics").findValuesAsText("name")).doesNotContain("new");
      }
    }
  }

  private static Job startCounting(ConsoleApi console, String... options) {
    Pipeline pipeline = Job.pipeline(ExecutionMode.MICRO_BATCH, console.options(options));
    pipeline
        .apply(GenerateSequence.from(0).withRate(100, Duration.standardSeconds(1)))
        .apply(WithKeys.of("all"))
        .apply("Count", ParDo.of(new RememberFn()));
    return Job.startOnCluster(pipeline);
  }

  /** Counts whether it knows the key, which after a restore it does from the first element on. */
  static final class RememberFn extends DoFn<KV<String, Long>, Void> {
    @StateId("last")
    final StateSpec<ValueState<Long>> lastSpec = StateSpecs.value();

    @ProcessElement
    public void process(@Element KV<String, Long> pair, @StateId("last") ValueState<Long> last) {
      Metrics.counter("test", last.read() == null ? "new" : "known").inc();
      last.write(pair.getValue());
    }
  }

  @Test
  void aPurgeLeavesNoVersionsOrMarkersInABucketWithVersioning() throws IOException {
    String bucket = "versioned";
    String location = S3Server.newLocation().replace(S3Server.BUCKET, bucket);
    try (S3Client client = S3Server.newClient()) {
      client.createBucket(create -> create.bucket(bucket));
      client.putBucketVersioning(
          put ->
              put.bucket(bucket)
                  .versioningConfiguration(
                      versioning -> versioning.status(BucketVersioningStatus.ENABLED)));
      for (int epoch = 1; epoch <= 5; epoch++) {
        commit(location, epoch);
      }
      ListObjectVersionsResponse all = client.listObjectVersions(list -> list.bucket(bucket));
      assertThat(all.deleteMarkers()).isEmpty();
      assertThat(all.versions()).as("3 commits, their receipts and a claim").hasSize(7);
    }
  }

  @Test
  void aNewOwnerFreesTheUnfinishedUploadsOfEarlierOnes() throws IOException {
    String location = S3Server.newLocation();
    String data = URI.create(location).getPath().substring(1) + "/data/";
    commit(location, 1);
    try (S3Client client = S3Server.newClient()) {
      for (String generation : List.of("000001", "000003")) {
        String key = data + generation + "-000000000009.snapshot";
        client.createMultipartUpload(create -> create.bucket(S3Server.BUCKET).key(key));
      }
      commit(location, 2);
      assertThat(
              client
                  .listMultipartUploads(list -> list.bucket(S3Server.BUCKET).prefix(data))
                  .uploads())
          .extracting(MultipartUpload::key)
          .containsExactly(data + "000003-000000000009.snapshot");
    }
  }

  @ParameterizedTest
  @CsvSource({"755, rwx------", "775, rwxrwx---"})
  void foldersOnHdfsAreClosedToOtherUsers(String before, String after) throws IOException {
    Path root = new Path(newLocation("hdfs"));
    FileSystem files = hdfs.getFileSystem();
    FileSystem.mkdirs(files, root, new FsPermission(before));
    files.mkdirs(new Path(root, "data"));
    commit(root.toString(), 1);
    assertThat(files.getFileStatus(root).getPermission()).hasToString(after);
    assertThat(files.listStatus(root))
        .hasSize(6)
        .allSatisfy(folder -> assertThat(folder.getPermission()).hasToString(after));
  }

  private static void commit(String location, long epoch) {
    try (Checkpoint checkpoint = CheckpointFactory.open(location)) {
      checkpoint.commit(epoch, List.of(), new byte[0]);
    }
  }

  @Test
  void aMissingBucketIsRefused() throws IOException {
    String location = S3Server.newLocation().replace(S3Server.BUCKET, "absent");
    assertThatThrownBy(() -> CheckpointFactory.open(location))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("Create the bucket");
  }
}
