package dev.strobe.state;

import dev.strobe.state.format.Content;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Storage in a map that a test can inspect, damage and make fail. */
final class MemoryStorage implements CheckpointStorage {
  interface Fault {
    /** The step is "create", "created", "read", "list" or "delete". */
    void at(String step, String path) throws IOException;
  }

  final NavigableMap<String, byte[]> files = new ConcurrentSkipListMap<>();
  final List<String> created = new CopyOnWriteArrayList<>();
  volatile Fault fault = (step, path) -> {};

  /** Like a server that ignores the condition of a conditional write. */
  volatile boolean overwrites;

  volatile boolean needsTrial;
  volatile boolean charges;
  volatile int breaksReadsAfter = Integer.MAX_VALUE;

  @Override
  public boolean mayOverwrite() {
    return overwrites || needsTrial;
  }

  @Override
  public boolean chargesByRequest() {
    return charges;
  }

  MemoryStorage copy() {
    MemoryStorage copy = new MemoryStorage();
    copy.files.putAll(files);
    return copy;
  }

  void heal() {
    fault = (step, path) -> {};
  }

  List<String> paths(String suffix) {
    return files.keySet().stream().filter(path -> path.endsWith(suffix)).toList();
  }

  String newest(String suffix) {
    return Collections.max(paths(suffix));
  }

  long bytes() {
    return files.values().stream().mapToLong(file -> file.length).sum();
  }

  @Override
  public String location() {
    return "memory://job";
  }

  @Override
  public void create(String path, Content content) throws IOException {
    fault.at("create", path);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    content.writeTo(out);
    if (files.putIfAbsent(path, out.toByteArray()) != null && !overwrites) {
      throw new FileAlreadyExistsException(path);
    }
    created.add(path);
    fault.at("created", path);
  }

  @Override
  public InputStream read(String path) throws IOException {
    fault.at("read", path);
    byte[] file = files.get(path);
    if (file == null) {
      throw new NoSuchFileException(path);
    }
    if (file.length <= breaksReadsAfter) {
      return new ByteArrayInputStream(file);
    }
    InputStream broken = InputStream.nullInputStream();
    broken.close();
    return new SequenceInputStream(new ByteArrayInputStream(file, 0, breaksReadsAfter), broken);
  }

  @Override
  public List<String> list(String folder) throws IOException {
    fault.at("list", folder);
    String prefix = folder.isEmpty() ? "" : folder + "/";
    return files.keySet().stream()
        .filter(path -> path.startsWith(prefix))
        .map(path -> path.substring(prefix.length()).replaceAll("/.*", ""))
        .distinct()
        .toList();
  }

  @Override
  public void delete(String path) throws IOException {
    fault.at("delete", path);
    files.remove(path);
  }
}
