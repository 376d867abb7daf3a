package dev.reprise.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each module's packages, from the bottom up. */
  private static final List<List<String>> MODULES =
      List.of(
          List.of("dev.reprise.proto.."),
          List.of("dev.reprise.state..", "dev.reprise.decide.."),
          List.of("dev.reprise.events.."),
          List.of("dev.reprise.recovery.."),
          List.of("dev.reprise.engine.."),
          List.of("dev.reprise.yarn.."),
          List.of("dev.reprise.mapreduce.."),
          List.of("dev.reprise.cli.."));

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.reprise");

  private static String[] packages(int from, int to) {
    return MODULES.subList(from, to).stream().flatMap(List::stream).toArray(String[]::new);
  }

  @Test
  void aModuleUsesOnlyThoseBeforeIt() {
    for (int module = 1; module < MODULES.size(); module++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(module - 1, module))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(module, MODULES.size()))
          .check(CLASSES);
    }
  }

  @Test
  void theStateMachinesHaveNoClockThreadRandomnessOrIo() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(1, 2))
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.(io|nio|net|time|security|util\\.concurrent|util\\.random)\\..*|java\\.lang\\.(System|Thread)|java\\.util\\.(Random|UUID)|(reactor|org\\.slf4j)\\..*")
        .check(CLASSES);
  }

  @Test
  void belowTheYarnAdapterOneClassAloneNeedsHadoop() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(0, 5))
        .and()
        .haveNameNotMatching(".*\\.HadoopFolder.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.hadoop..")
        .check(CLASSES);
  }

  @Test
  void theYarnAdapterKnowsNothingOfMapReduce() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(5, 6))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.hadoop.mapred..", "org.apache.hadoop.mapreduce..")
        .check(CLASSES);
  }
}
