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

/** One process's way to the {@link Disk}. It does all that storage may, short of lying. */
final class FaultyStorage implements CheckpointStorage {
  private final World world;
  private final SimulatedProcess process;
  private final boolean hidesRivals;
  private final boolean chargesByRequest;
  private String ownClaim;
  private int writes;

  /** Hiding the claims of rivals has the same effect as not looking for them. */
  FaultyStorage(World world, SimulatedProcess process, boolean hidesRivals) {
    this.world = world;
    this.process = process;
    this.hidesRivals = hidesRivals;
    this.chargesByRequest = world.random.nextInt(5) == 0;
  }

  @Override
  public boolean chargesByRequest() {
    return chargesByRequest;
  }

  /** How many files it has tried to create. */
  int writes() {
    return writes;
  }

  @Override
  public String location() {
    return "simulated://checkpoint";
  }

  @Override
  public void create(String path, Content content) throws IOException {
    writes++;
    begin("create", path);
    ByteArrayOutputStream buffer = new ByteArrayOutputStream();
    content.writeTo(buffer);
    byte[] bytes = buffer.toByteArray();
    if (world.strikes("disk fills up", 150)) {
      // Now and then for longer than anyone waits.
      world.disk.fullUntil =
          world.millis() + world.random.nextInt(world.random.nextBoolean() ? 2_000 : 400_000);
    }
    if (world.millis() < world.disk.fullUntil || world.strikes("write is torn", 60)) {
      world.disk.files.put(path + ".torn.tmp", Arrays.copyOf(bytes, bytes.length / 2));
      throw new IOException("No space left on device");
    }
    if (world.strikes("write is delayed", 60)) {
      world.disk.delay(path, bytes);
      throw new IOException("Timed out");
    }
    boolean created = world.disk.files.putIfAbsent(path, bytes) == null;
    ownClaim = created && path.endsWith(".claim") ? path : ownClaim;
    process.reach("created " + kindOf(path));
    if (world.strikes("reply is lost", 60)) {
      throw new IOException("Connection reset");
    }
    if (!created) {
      throw new FileAlreadyExistsException(path);
    }
  }

  @Override
  public InputStream read(String path) throws IOException {
    begin("read", path);
    byte[] bytes = world.disk.files.get(path);
    if (bytes == null) {
      throw new NoSuchFileException(path);
    }
    return new ByteArrayInputStream(bytes);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    begin("list", folder);
    List<String> names = world.disk.list(folder);
    return hidesRivals && ownClaim != null && folder.equals("claims")
        ? names.stream().filter(name -> ownClaim.compareTo("claims/" + name) >= 0).toList()
        : names;
  }

  @Override
  public void delete(String path) throws IOException {
    begin("delete", path);
    world.disk.files.remove(path);
  }

  /** Whether a later process has claimed the checkpoint, whatever this one knows. */
  boolean isDeposed() {
    List<String> claims =
        world.disk.list("claims").stream().filter(name -> name.endsWith(".claim")).toList();
    return !claims.isEmpty() && !("claims/" + claims.get(claims.size() - 1)).equals(ownClaim);
  }

  private void begin(String verb, String path) throws IOException {
    world.note(verb + path);
    process.awaitStorage();
    process.reach(verb + " " + kindOf(path));
    if (world.strikes("storage is unavailable", 300)) {
      throw new IOException("Service unavailable");
    }
  }

  private static String kindOf(String path) {
    return path.substring(path.lastIndexOf('.') + 1);
  }
}
