package dev.strobe.iotests;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.io.aws2.common.ClientBuilderFactory;
import org.apache.beam.sdk.io.aws2.common.ClientConfiguration;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.regions.Region;

/**
 * kinesalite and moto, in processes of their own on loopback, as bin/find-aws-emulators installs
 * them.
 */
final class Emulators implements AutoCloseable {
  private static final String FOLDER = System.getenv().getOrDefault("AWS_EMULATORS", "");

  /** Its own command would listen on all interfaces. */
  private static final String KINESALITE =
      """
      const options = {createStreamMs: 0, updateStreamMs: 0, shardLimit: 1000};
      const server = require('kinesalite')(options).listen(0, '127.0.0.1', () => console.log(server.address().port));
      // kinesalite throws when a job is killed in the middle of a request.
      process.on('uncaughtException', error => { if (error.code !== 'ECONNRESET') throw error; });
      process.stdin.on('end', process.exit).resume();
      """;

  private static final String MOTO =
      """
      import logging, sys
      from moto.server import ThreadedMotoServer
      logging.getLogger('werkzeug').setLevel(logging.ERROR)
      server = ThreadedMotoServer('127.0.0.1', 0, verbose=False)
      server.start()
      print(server.get_host_and_port()[1], flush=True)
      sys.stdin.read()
      """;

  private final List<Process> processes = new ArrayList<>();
  private final URI kinesalite;
  private final URI moto;

  /** Both end with their standard input, and so with this JVM. */
  Emulators() throws IOException {
    assumeTrue(!FOLDER.isEmpty(), "AWS_EMULATORS is not set");
    assumeTrue(Boolean.parseBoolean(System.getenv("LOOPBACK_ONLY")), "Not under bin/on-loopback");
    Process node = start("bin/node", "--eval", KINESALITE);
    Process python = start("bin/python", "-c", MOTO);
    kinesalite = addressOf(node);
    moto = addressOf(python);
  }

  private Process start(String program, String flag, String script) throws IOException {
    Process process =
        new ProcessBuilder(Path.of(FOLDER, program).toString(), flag, script)
            .directory(Path.of(FOLDER).toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    processes.add(process);
    return process;
  }

  private static URI addressOf(Process process) throws IOException {
    return URI.create(
        "http://127.0.0.1:" + requireNonNull(process.inputReader().readLine(), "a port"));
  }

  URI kinesalite() {
    return kinesalite;
  }

  URI moto() {
    return moto;
  }

  static ClientConfiguration configurationFor(URI endpoint) {
    // kinesalite misreads times in CBOR.
    System.setProperty("aws.cborEnabled", "false");
    return ClientConfiguration.builder()
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("key", FakeKinesis.SECRET)))
        .region(Region.US_EAST_1)
        .endpoint(endpoint)
        // This is Beam's only way to make an asynchronous client speak HTTP/1.1.
        .skipCertificateVerification(true)
        .build();
  }

  static <B extends AwsClientBuilder<B, C>, C> C connect(B builder, URI endpoint) {
    return ClientBuilderFactory.defaultFactory()
        .create(builder, configurationFor(endpoint), null)
        .build();
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
