package dev.strobe.flinktests;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.CheckpointStorageProvider;
import dev.strobe.state.format.Content;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/** A folder, as {@code recording:/PATH}, that lists each range that is read from it. */
public record RecordingStorage(CheckpointStorage folder) implements CheckpointStorage {
  static final List<String> READS = new CopyOnWriteArrayList<>();

  /** Adds the scheme. */
  public static final class Provider implements CheckpointStorageProvider {
    @Override
    public Set<String> schemes() {
      return Set.of("recording");
    }

    @Override
    public CheckpointStorage open(URI location) {
      return new RecordingStorage(CheckpointStorage.inFolder(Path.of(location.getPath())));
    }
  }

  @Override
  public String location() {
    return folder.location();
  }

  @Override
  public void create(String path, Content content) throws IOException {
    folder.create(path, content);
  }

  @Override
  public InputStream read(String path) throws IOException {
    return folder.read(path);
  }

  @Override
  public InputStream read(String path, long start, long length) throws IOException {
    READS.add(path + " from " + start);
    return folder.read(path, start, length);
  }

  @Override
  public List<String> list(String path) throws IOException {
    return folder.list(path);
  }

  @Override
  public void delete(String path) throws IOException {
    folder.delete(path);
  }
}
