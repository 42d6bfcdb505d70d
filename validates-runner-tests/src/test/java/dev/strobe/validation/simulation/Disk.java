package dev.strobe.validation.simulation;

import dev.strobe.state.CheckpointStorage;
import dev.strobe.state.format.Content;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The checkpoint's files, which all processes share. */
final class Disk {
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
    return files.keySet().stream()
        .filter(path -> path.startsWith(prefix))
        .map(path -> path.substring(prefix.length()).split("/", 2)[0])
        .distinct()
        .toList();
  }

  /** Returns storage that never fails, with a copy of the files as they are now. */
  CheckpointStorage copy() {
    Disk copy = new Disk();
    copy.files.putAll(files);
    return new CheckpointStorage() {
      @Override
      public String location() {
        return "simulated://copy";
      }

      @Override
      public void create(String path, Content content) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        content.writeTo(bytes);
        if (copy.files.putIfAbsent(path, bytes.toByteArray()) != null) {
          throw new FileAlreadyExistsException(path);
        }
      }

      @Override
      public InputStream read(String path) throws IOException {
        if (!copy.files.containsKey(path)) {
          throw new NoSuchFileException(path);
        }
        return new ByteArrayInputStream(copy.files.get(path));
      }

      @Override
      public List<String> list(String folder) {
        return copy.list(folder);
      }

      @Override
      public void delete(String path) {
        copy.files.remove(path);
      }
    };
  }
}
