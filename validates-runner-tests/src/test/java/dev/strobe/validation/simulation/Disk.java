package dev.strobe.validation.simulation;

import dev.strobe.state.CheckpointSettings;
import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The checkpoint's files, which all processes share. */
final class Disk {
  /** For {@link #storage}, with no work in the background. */
  static final CheckpointSettings QUIET =
      SimulatedProcess.checkpointSettings(work -> {}, ms -> {}, 3);

  final NavigableMap<String, byte[]> files = new TreeMap<>();

  /** Writes that timed out and may yet arrive, even after their process has died. */
  private final Deque<Map.Entry<String, byte[]>> delayedWrites = new ArrayDeque<>();

  long fullUntil;

  void delay(String path, byte[] content) {
    delayedWrites.add(Map.entry(path, content));
  }

  void landADelayedWrite() {
    Map.Entry<String, byte[]> write = delayedWrites.poll();
    if (write != null) {
      files.putIfAbsent(write.getKey(), write.getValue());
    }
  }

  List<String> list(String folder) {
    String prefix = folder.isEmpty() ? "" : folder + "/";
    List<String> names = new ArrayList<>();
    for (String path : files.subMap(prefix, prefix + Character.MAX_VALUE).keySet()) {
      int slash = path.indexOf('/', prefix.length());
      String name = path.substring(prefix.length(), slash < 0 ? path.length() : slash);
      if (names.isEmpty() || !names.get(names.size() - 1).equals(name)) {
        names.add(name);
      }
    }
    return names;
  }

  /** The path of the claim that owns the checkpoint, or null if there is none. */
  String newestClaim() {
    for (String path : files.headMap("claims0", false).descendingKeySet()) {
      if (path.endsWith(".claim")) {
        return path;
      }
    }
    return null;
  }

  /** The files as they are now. */
  Disk copy() {
    Disk copy = new Disk();
    copy.files.putAll(files);
    return copy;
  }

  /** Storage that never fails, and takes no time. */
  CheckpointStorage storage() {
    return new CheckpointStorage() {
      @Override
      public String location() {
        return "simulated://disk";
      }

      @Override
      public void create(String path, Content content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        content.writeTo(bytes);
        if (files.putIfAbsent(path, bytes.toByteArray()) != null) {
          throw new FileAlreadyExistsException(path);
        }
      }

      @Override
      public InputStream read(String path) throws IOException {
        if (!files.containsKey(path)) {
          throw new NoSuchFileException(path);
        }
        return new ByteArrayInputStream(files.get(path));
      }

      @Override
      public List<String> list(String folder) {
        return Disk.this.list(folder);
      }

      @Override
      public void delete(String path) {
        files.remove(path);
      }
    };
  }
}
