package dev.strobe.validation.simulation;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;

/** One process's access to the {@link Disk}. It fails and stalls, but never gives wrong data. */
final class FaultyStorage implements CheckpointStorage {
  private final Environment environment;
  private final SimulatedProcess process;

  /** Hiding the claims of rivals has the same effect as not looking for them. */
  private final boolean hidesRivals;

  private final boolean chargesByRequest;
  private final boolean standsBy;
  private boolean mayWrite;
  private long cutOffUntil;
  private String ownClaim;
  private String triedClaim = "";
  private int writes;

  FaultyStorage(
      Environment environment, SimulatedProcess process, Simulator.Job job, boolean standsBy) {
    this.environment = environment;
    this.process = process;
    this.hidesRivals = job.bug() == Simulator.Bug.SKIP_OWNERSHIP_CHECK;
    this.chargesByRequest = job.chargesByRequest();
    this.standsBy = standsBy;
    this.mayWrite = !standsBy;
  }

  /** Until a standby claims, it may only ask for the lease. */
  void allowWrites(boolean allowed) {
    mayWrite = allowed;
  }

  void cutOffFor(long millis) {
    cutOffUntil = environment.millis() + millis;
  }

  boolean isCutOff() {
    return environment.millis() < cutOffUntil;
  }

  /** The path of the last claim that this process has tried to make. */
  String claim() {
    return triedClaim;
  }

  @Override
  public boolean chargesByRequest() {
    return chargesByRequest;
  }

  /** How many files it has tried to create for commits. */
  int writes() {
    return writes;
  }

  @Override
  public String location() {
    return "simulated://checkpoint";
  }

  @Override
  public void create(String path, Content content) throws IOException {
    String kind = kindOf(path);
    environment.require(mayWrite || kind.equals("standby"), "A standby writes");
    writes += path.startsWith("claims/") ? 0 : 1;
    if (kind.equals("claim")) {
      triedClaim = path;
      if (!standsBy) {
        environment.roles.plainStartClaims(path);
      }
    }
    begin("create", path);
    ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    content.writeTo(buffer);
    byte[] bytes = buffer.toByteArray();
    if (environment.injects("disk fills up", 150)) {
      // Now and then for longer than anyone waits.
      environment.disk.fullUntil =
          environment.millis()
              + environment.random.nextInt(environment.random.nextBoolean() ? 2_000 : 400_000);
    }
    if (environment.millis() < environment.disk.fullUntil
        || environment.injects("write is torn", 60)) {
      environment.disk.files.put(path + ".torn.tmp", Arrays.copyOf(bytes, bytes.length / 2));
      throw new IOException("No space left on device");
    }
    if (environment.injects("write is delayed", 60)) {
      environment.disk.delay(path, bytes);
      throw new IOException("Timed out");
    }
    boolean created = environment.disk.files.putIfAbsent(path, bytes) == null;
    ownClaim = created && path.endsWith(".claim") ? path : ownClaim;
    if (created && kind.equals("stop") && process.wasToldToStop() && !isDeposed()) {
      environment.roles.stopped(ownClaim);
    }
    process.reach("created " + kind);
    if (environment.injects("reply is lost", 60)) {
      throw new IOException("Connection reset");
    }
    if (!created) {
      throw new FileAlreadyExistsException(path);
    }
  }

  @Override
  public InputStream read(String path) throws IOException {
    if (!mayWrite && kindOf(path).equals("changelog")) {
      process.mayStallRead(path);
    }
    begin("read", path);
    byte[] bytes = environment.disk.files.get(path);
    if (bytes == null) {
      throw new NoSuchFileException(path);
    }
    return new ByteArrayInputStream(bytes);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    begin("list", folder);
    List<String> names = environment.disk.list(folder);
    return hidesRivals && ownClaim != null && folder.equals("claims")
        ? names.stream().filter(name -> ownClaim.compareTo("claims/" + name) >= 0).toList()
        : names;
  }

  @Override
  public void delete(String path) throws IOException {
    environment.require(mayWrite, "A standby deletes");
    begin("delete", path);
    environment.disk.files.remove(path);
  }

  /** Whether a later process has claimed the checkpoint, whatever this one knows. */
  boolean isDeposed() {
    String newest = environment.disk.newestClaim();
    return newest != null && !newest.equals(ownClaim);
  }

  private void begin(String verb, String path) throws IOException {
    environment.note(verb + path);
    process.awaitStorage();
    process.reach(verb + " " + kindOf(path));
    if (isCutOff() || environment.injects("storage is unavailable", 300)) {
      throw new IOException("Service unavailable");
    }
  }

  private static String kindOf(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }
}
