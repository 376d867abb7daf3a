package dev.reprise.engine.sim;

import java.util.EnumMap;
import java.util.Map;

/** The faults that wait for their moment, and the count of all that have struck. */
final class Faults {
  private final Map<Fault, Integer> armed = new EnumMap<>(Fault.class);
  private final Tally tally;

  Faults(Tally tally) {
    this.tally = tally;
  }

  /** Makes the fault strike after it has let so many chances pass. */
  void arm(Fault fault, int chances) {
    armed.putIfAbsent(fault, chances);
  }

  void disarmAll() {
    armed.clear();
  }

  boolean strikes(Fault fault) {
    Integer chances = armed.remove(fault);
    if (chances == null) {
      return false;
    }
    if (chances > 0) {
      armed.put(fault, chances - 1);
      return false;
    }
    struck(fault);
    return true;
  }

  void struck(Fault fault) {
    tally.faults.merge(fault, 1L, Long::sum);
  }
}
