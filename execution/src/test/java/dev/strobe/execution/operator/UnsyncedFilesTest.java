package dev.strobe.execution.operator;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Linux's /proc stands for any file system that cannot sync, such as an automounter's. */
@EnabledOnOs(OS.LINUX)
class UnsyncedFilesTest {
  private final UnsyncedFiles files = new UnsyncedFiles();

  @Test
  void aFolderAboveTheFilesOwnFileSystemNeedNotSync(@TempDir Path folder) throws IOException {
    files.add("/proc/self/root" + Files.createFile(folder.resolve("out")));

    assertThatCode(files::sync).doesNotThrowAnyException();
  }

  @Test
  void aFileThatCannotBeSyncedIsAFailure() {
    files.add("/proc/self/status");

    assertThatThrownBy(files::sync).isInstanceOf(IOException.class);
  }
}
