package dev.strobe.flinktests;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The scenarios of DoFn state, coders and watermarks, on each line of real Flink. */
class UserStateMatrix {
  static Stream<Arguments> linesAndBackends() {
    return Stream.of(FlinkLine.values())
        .flatMap(line -> Stream.of("heap", "rocksdb").map(backend -> Arguments.of(line, backend)));
  }

  @ParameterizedTest
  @MethodSource("linesAndBackends")
  void movesEveryKindOfStateAndTimer(FlinkLine line, String backend) throws Exception {
    StoppedJob.onFlink(Setup.of("EveryState", "line=" + line, "backend=" + backend))
        .assertFinishesOnStrobe();
  }

  @ParameterizedTest
  @EnumSource
  void convertsKeysAndValuesWhoseFieldsAreInAnotherOrder(FlinkLine line) throws Exception {
    StoppedJob.onFlink(Setup.of("ChangingState", "line=" + line))
        .assertFinishesOnStrobe("--argument=order");
  }

  @ParameterizedTest
  @EnumSource
  void dropsAFirstRecordThatIsFarTooLate(FlinkLine line) throws Exception {
    StoppedJob.onFlink(Setup.of("FarTooLate", "line=" + line)).assertFinishesOnStrobe();
  }

  @ParameterizedTest
  @EnumSource
  void takesTheCodersThatEachBeamHasSerialized(FlinkLine line) throws Exception {
    StoppedJob.onFlink(Setup.of("StateCoders", "line=" + line)).assertFinishesOnStrobe();
  }
}
