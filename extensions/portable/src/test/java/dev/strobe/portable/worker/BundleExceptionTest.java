package dev.strobe.portable.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strobe.operators.poison.Failures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BundleExceptionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int(text)              | ValueError: invalid literal                     | BAD_DATA
          row[5]                 | RuntimeError: KeyError: 5 [while running Parse] | BAD_DATA
          row.name.strip()       | AttributeError: NoneType has no attribute strip | MISSING_VALUE
          self.conn.cursor()     | AttributeError: NoneType has no attribute cursor | UNKNOWN
          self.pool.take()       | IndexError: pop from empty list                 | UNKNOWN
          look_up(row)           | ValueError: Cannot invoke RPC on closed channel! | UNKNOWN
          look_up(row)           | RuntimeError: pool closed                       | UNKNOWN
          look_up(row)           | ConnectionRefusedError                          | OUTAGE
          """)
  void aTracebackSaysWhatIsToBlame(String line, String exception, Failures.Kind kind) {
    assertThat(Failures.kindOf(BundleException.of(traceback(line, exception)))).isEqualTo(kind);
  }

  @Test
  void anExceptionThatWasCaughtBlamesNothing() {
    String error =
        traceback("cache[key]", "KeyError: 5")
            + "\n\nDuring handling of the above exception, another exception occurred:\n\n"
            + traceback("look_up(key)", "RuntimeError: pool closed");

    assertThat(Failures.kindOf(BundleException.of(error))).isEqualTo(Failures.Kind.UNKNOWN);
  }

  @Test
  void itsTypeIsTheOneThatWasRaisedLastAndNeverALineOfTheMessage() {
    String error =
        traceback("cache[key]", "KeyError: 5")
            + "\n\nDuring handling of the above exception, another exception occurred:\n\n"
            + traceback("parse(text)", "RuntimeError: job.CardError: in\nalice: 5");

    assertThat(BundleException.of(error).typeName()).isEqualTo("job.CardError");
    assertThat(BundleException.of("alice: 5").typeName()).isEqualTo("an error of its worker");
  }

  private static String traceback(String line, String exception) {
    return "Traceback (most recent call last):\n  File \"job.py\", line 7, in process\n    %s\n%s"
        .formatted(line, exception);
  }
}
