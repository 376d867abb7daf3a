<?xml version="1.0" encoding="UTF-8"?>
<!-- What the secure test cluster adds to cluster.properties, apart from principals and keytabs. -->
<configuration>
  <property><name>hadoop.security.authentication</name><value>kerberos</value></property>
  <property><name>hadoop.security.authorization</name><value>true</value></property>
  <property><name>dfs.block.access.token.enable</name><value>true</value></property>
  <property><name>dfs.data.transfer.protection</name><value>authentication</value></property>
  <!-- Otherwise a DataNode insists on HTTPS for its web page. -->
  <property><name>ignore.secure.ports.for.testing</name><value>true</value></property>
  <property><name>yarn.acl.enable</name><value>true</value></property>
  <property><name>yarn.admin.acl</name><value>hadoop</value></property>
</configuration>
