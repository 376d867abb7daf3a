<?xml version="1.0" encoding="UTF-8"?>
<!-- What the secure test cluster adds to cluster.properties, apart from principals and keytabs. -->
<configuration>
  <property><name>hadoop.security.authentication</name><value>kerberos</value></property>
  <property><name>hadoop.security.authorization</name><value>true</value></property>
  <property><name>dfs.block.access.token.enable</name><value>true</value></property>
  <property><name>hadoop.rpc.protection</name><value>privacy</value></property>
  <property><name>dfs.data.transfer.protection</name><value>authentication</value></property>
  <!-- Otherwise a DataNode insists on HTTPS for its web page. -->
  <property><name>ignore.secure.ports.for.testing</name><value>true</value></property>
  <property><name>yarn.acl.enable</name><value>true</value></property>
  <property><name>yarn.admin.acl</name><value>hadoop</value></property>
  <property><name>mapreduce.cluster.acls.enabled</name><value>true</value></property>

  <!-- YARN lets a queue's administrators see and kill its applications. In "open", all users are. -->
  <property><name>yarn.scheduler.capacity.root.queues</name><value>default,open</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_administer_queue</name><value>hadoop</value></property>
  <property><name>yarn.scheduler.capacity.root.default.acl_administer_queue</name><value>hadoop</value></property>
  <property><name>yarn.scheduler.capacity.root.open.acl_administer_queue</name><value>*</value></property>
  <property><name>yarn.scheduler.capacity.root.default.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.default.user-limit-factor</name><value>2</value></property>
  <property><name>yarn.scheduler.capacity.root.open.capacity</name><value>50</value></property>
  <property><name>yarn.scheduler.capacity.root.open.user-limit-factor</name><value>2</value></property>
</configuration>
