package dev.strobe.state;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class KeyGroupRangeTest {
  @Test
  void everyKeyGroupIsInTheRangeOfItsTaskAndNoOther() {
    for (int keyGroups : new int[] {1, 7, 128}) {
      for (int tasks = 1; tasks <= 20; tasks++) {
        for (int task = 0; task < tasks; task++) {
          KeyGroupRange range = KeyGroupRange.of(task, tasks, keyGroups);
          for (int group = 0; group < keyGroups; group++) {
            assertThat(range.contains(group))
                .isEqualTo(KeyGroupRange.taskOf(group, tasks, keyGroups) == task);
          }
        }
      }
    }
  }

  @Test
  void theLargestCountsDoNotOverflow() {
    assertThat(KeyGroupRange.of(65_535, 65_536, 65_536))
        .isEqualTo(new KeyGroupRange(65_535, 65_536));
    assertThat(KeyGroupRange.taskOf(65_535, 65_536, 65_536)).isEqualTo(65_535);
  }

  @Test
  void touchingAndEmptyRangesDoNotOverlap() {
    KeyGroupRange range = new KeyGroupRange(2, 6);
    assertThat(range.overlaps(new KeyGroupRange(5, 9))).isTrue();
    assertThat(range.overlaps(new KeyGroupRange(6, 9))).isFalse();
    assertThat(range.overlaps(new KeyGroupRange(4, 4))).isFalse();
  }
}
