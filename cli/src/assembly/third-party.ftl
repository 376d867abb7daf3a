These libraries are in lib/reprise.jar, under other package names, or beside it in lib/ and hadoop/.
The folders beside this file hold the licence texts and notices in each jar, and the files hold those
of some whose jars have none.
The Apache License 2.0 is in ../LICENSE. It covers the jar in examples/ too, as Hadoop's notice does.
<#list dependencyMap as entry>
<#assign library = entry.getKey()/>

${library.groupId}:${library.artifactId}:${library.version}<#if library.url??> (${library.url})</#if>
<#list library.licenses as license>
  ${license.name!""}<#if license.url??>: ${license.url}</#if>
</#list>
</#list>
