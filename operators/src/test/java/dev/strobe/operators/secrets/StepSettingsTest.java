package dev.strobe.operators.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.AbstractList;
import java.util.List;
import org.junit.jupiter.api.Test;

class StepSettingsTest {
  record Client(List<String> hosts, String password) {}

  @Test
  void aPartThatCannotBeReadHidesNoOtherSecret() {
    List<String> lazy =
        new AbstractList<>() {
          @Override
          public String get(int index) {
            throw new IllegalStateException("Not connected");
          }

          @Override
          public int size() {
            return 1;
          }
        };

    assertThat(StepSettings.of(new Client(lazy, "hunter2")).numbered(3))
        .singleElement()
        .returns("/step3/password", TextSettings.Setting::path)
        .returns("hunter2", TextSettings.Setting::value);
  }
}
