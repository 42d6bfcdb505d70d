package dev.strobe.operators.element;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WhereaboutsTest {
  private static final byte[] KEY = "4111111111111111".getBytes(UTF_8);

  @Test
  void namesAKeyOnlyByADigestThatTellsKeysApart() {
    assertThat(Whereabouts.of(KEY, null))
        .matches("the key #[0-9a-f]{8}")
        .isEqualTo(Whereabouts.of(KEY.clone(), null))
        .isNotEqualTo(Whereabouts.of(new byte[1], null));
  }

  @Test
  void anotherProcessCannotComputeTheDigestOfAGuess() throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    try (var other =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Object digest =
          other
              .loadClass(Whereabouts.class.getName())
              .getMethod("digestOf", byte[].class)
              .invoke(null, KEY);
      assertThat(digest).isNotEqualTo(Whereabouts.digestOf(KEY));
    }
  }
}
