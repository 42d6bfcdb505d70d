package dev.strobe.benchmarks.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strobe.benchmarks.harness.ChildJvm;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.CheckpointStorageProvider;
import dev.strobe.state.format.Content;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Storage that counts a process's requests, and that the process can be cut off from. */
public record MeteredStorage(String location, CheckpointStorage real) implements CheckpointStorage {
  private static final String SCHEME = "metered";
  private static final String CUT_OFF_FILE = "cut-off";
  private static final Map<String, Long> REQUESTS = new ConcurrentHashMap<>();

  /** Opens what {@link #around} names. */
  public static final class Provider implements CheckpointStorageProvider {
    @Override
    public Set<String> schemes() {
      return Set.of(SCHEME);
    }

    @Override
    public CheckpointStorage open(URI location) {
      String real = new String(HexFormat.of().parseHex(location.getPath().substring(1)), UTF_8);
      return new MeteredStorage(
          location.toString(),
          real.contains("://")
              ? CheckpointStorage.toRead(real)
              : CheckpointStorage.inFolder(Path.of(real)));
    }
  }

  static String around(String location) {
    return SCHEME + ":///" + HexFormat.of().formatHex(location.getBytes(UTF_8));
  }

  static Map<String, Long> requests() {
    return new TreeMap<>(REQUESTS);
  }

  static void cutOff(ChildJvm<?> process) throws IOException {
    Files.createFile(process.folder().resolve(CUT_OFF_FILE));
  }

  static void reconnect(ChildJvm<?> process) throws IOException {
    Files.delete(process.folder().resolve(CUT_OFF_FILE));
  }

  /** An engine's folder is also its JVM's temporary folder. */
  private CheckpointStorage request(String kind) throws IOException {
    if (Files.exists(Path.of(System.getProperty("java.io.tmpdir"), CUT_OFF_FILE))) {
      throw new IOException("The benchmark has cut this process off");
    }
    REQUESTS.merge(kind, 1L, Long::sum);
    return real;
  }

  @Override
  public Map<String, String> properties() {
    return real.properties();
  }

  @Override
  public boolean mayOverwrite() {
    return real.mayOverwrite();
  }

  @Override
  public boolean chargesByRequest() {
    return real.chargesByRequest();
  }

  @Override
  public void takeOver(long generation) throws IOException {
    request("list").takeOver(generation);
  }

  @Override
  public void create(String path, Content content) throws IOException {
    request("create").create(path, content);
  }

  @Override
  public void createUnsynced(String path, Content content) throws IOException {
    request("create").createUnsynced(path, content);
  }

  @Override
  public InputStream read(String path) throws IOException {
    return request("read").read(path);
  }

  @Override
  public InputStream read(String path, long offset, long length) throws IOException {
    return request("read").read(path, offset, length);
  }

  @Override
  public long size(String path) throws IOException {
    return request("read").size(path);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    return request("list").list(folder);
  }

  @Override
  public void delete(String path) throws IOException {
    request("delete").delete(path);
  }

  @Override
  public void close() {
    real.close();
  }
}
