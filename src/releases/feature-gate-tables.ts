// Feature gate names by release, separated by white space.
//
// Sources: kubernetes/kubernetes pkg/features/kube_features.go and kubernetes/apiserver pkg/features,
// compared from release to release; the release notes; the gate tables of gardener/gardener and
// kubernetes-sigs/kwok; the names in kubelet builds. The feature-gates pages of kubernetes/website
// date many older removals a release late, so the source decides.

export type GatesByRelease = Readonly<Record<number, string>>;

/** By the first release that refuses the name, with either value. */
export const REMOVED_GATES: GatesByRelease = {
  8: `AffinityInAnnotations DynamicVolumeProvisioning`,
  10: `KubeletConfigFile PVCProtection`,
  11: `Accelerators`,
  12: `DynamicProvisioningScheduling ReadOnlyAPIDataVolumes`,
  14: `EnableEquivalenceClassCache Initializers MountPropagation`,
  16: `CSIPersistentVolume CustomPodDNS ExperimentalCriticalPodAnnotation HugePages
    KubeletPluginsWatcher PodReadinessGates VolumeScheduling`,
  17: `EnableAggregatedDiscoveryTimeout GCERegionalPersistentDisk MountContainers
    PersistentLocalVolumes RequestManagement`,
  18: `CustomResourceDefaulting CustomResourcePublishOpenAPI CustomResourceSubresources
    CustomResourceValidation CustomResourceWebhookConversion PodPriority
    ResourceQuotaScopeSelectors ScheduleDaemonSetPods TaintNodesByCondition`,
  19: `DynamicAuditing PodShareProcessNamespace ResourceLimitsPriorityFunction
    VolumeSubpathEnvExpansion`,
  20: `DefaultIngressClass ServiceLoadBalancerFinalizer SupportIPVSProxyMode TaintBasedEvictions`,
  21: `AttachVolumeLimit BlockVolume CSIBlockVolume CSIDriverRegistry CSIMigrationAWSComplete
    CSIMigrationAzureDiskComplete CSIMigrationAzureFileComplete CSIMigrationGCEComplete
    CSIMigrationOpenStackComplete CSINodeInfo EvenPodsSpread HyperVContainer
    RotateKubeletClientCertificate TokenRequest TokenRequestProjection VolumePVCDataSource
    WindowsGMSA WindowsRunAsUserName`,
  22: `BalanceAttachedNodeVolumes CRIContainerLogRotation CSIMigrationvSphereComplete
    ExternalPolicyForExternalIP LegacyNodeRoleBehavior NodeDisruptionExclusion RootCAConfigMap
    RunAsGroup SCTPSupport ServiceAppProtocol ServiceNodeExclusion ServiceTopology
    VolumeSnapshotDataSource`,
  23: `AllowInsecureBackendProxy BoundServiceAccountTokenVolume CronJobControllerV2 NodeLease
    ServiceAccountIssuerDiscovery StartupProbe SupportNodePidsLimit SupportPodPidsLimit Sysctls`,
  24: `HugePageStorageMediumSize ImmutableEphemeralVolumes NamespaceDefaultLabelName RuntimeClass
    SetHostnameAsFQDN StreamingProxyRedirects ValidateProxyRedirects WarningHeaders
    csiMigrationRBD`,
  25: `CSIServiceAccountToken CSIVolumeFSGroupPolicy ConfigurableFSGroupPolicy EndpointSlice
    EndpointSliceNodeName EndpointSliceProxying GenericEphemeralVolume IPv6DualStack
    IngressClassNamespacedParams PodDisruptionBudget SelectorIndex StorageObjectInUseProtection
    TTLAfterFinished VolumeSubpath WindowsEndpointSliceProxying`,
  26: `CSIMigrationOpenStack CSRDuration DefaultPodTopologySpread DynamicKubeletConfig IndexedJob
    NonPreemptingPriority PodAffinityNamespaceSelector PodOverhead PreferNominatedNode
    ServiceLBNodePortControl ServiceLoadBalancerClass SuspendJob`,
  27: `CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAzureDisk
    ControllerManagerLeaderMigration DaemonSetUpdateSurge EphemeralContainers ExpandCSIVolumes
    ExpandInUsePersistentVolumes ExpandPersistentVolumes IdentifyPodOS
    LocalStorageCapacityIsolation NetworkPolicyEndPort StatefulSetMinReadySeconds`,
  28: `AdvancedAuditing CSIMigrationGCE CSIStorageCapacity DelegateFSGroupToCSIDriver DevicePlugins
    DisableAcceleratorUsageMetrics DryRun EndpointSliceTerminatingCondition
    KubeletCredentialProviders MixedProtocolLBService NetworkPolicyStatus PodHasNetworkCondition
    PodSecurity ServiceIPStaticSubrange ServiceInternalTrafficPolicy
    UserNamespacesStatelessPodsSupport WindowsHostProcessContainers`,
  29: `CSIMigrationvSphere CronJobTimeZone DownwardAPIHugePages GRPCContainerProbe
    JobMutableNodeSchedulingDirectives JobTrackingWithFinalizers
    LegacyServiceAccountTokenNoAutoGeneration MultiCIDRRangeAllocator OpenAPIV3
    ProbeTerminationGracePeriod RetroactiveDefaultStorageClass SeccompDefault TopologyManager`,
  30: `APISelfSubjectReview CSIMigrationAzureFile ExpandedDNSConfig
    ExperimentalHostUserNamespaceDefaulting IPTablesOwnershipCleanup KubeletPodResources
    KubeletPodResourcesGetAllocatable LegacyServiceAccountTokenTracking MinimizeIPTablesRestore
    ProxyTerminatingEndpoints RemoveSelfLink SecurityContextDeny`,
  31: `APIPriorityAndFairness CSIMigrationRBD CSINodeExpandSecret ConsistentHTTPGetHandlers
    CustomResourceValidationExpressions DefaultHostNetworkHostPortsInPodTemplates
    InTreePluginAWSUnregister InTreePluginAzureDiskUnregister InTreePluginAzureFileUnregister
    InTreePluginGCEUnregister InTreePluginOpenStackUnregister InTreePluginRBDUnregister
    InTreePluginvSphereUnregister JobReadyPods ReadWriteOncePod ServiceNodePortStaticSubrange
    SkipReadOnlyValidationGCE`,
  32: `CloudDualStackNodeIPs DRAControlPlaneController HPAContainerMetrics KMSv2 KMSv2KDF
    LegacyServiceAccountTokenCleanUp MinDomainsInPodTopologySpread
    NewVolumeManagerReconstruction NodeOutOfServiceVolumeDetach PodHostIPs ServerSideApply
    ServerSideFieldValidation StableLoadBalancerNodeSet ValidatingAdmissionPolicy
    ZeroLimitedNominalConcurrencyShares`,
  33: `APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint AppArmor
    AppArmorFields CPUManager DisableCloudProviders DisableKubeletCloudCredentialProviders
    EfficientWatchResumption JobPodFailurePolicy KubeProxyDrainingTerminatingNodes
    PDBUnhealthyPodEvictionPolicy PersistentVolumeLastPhaseTransitionTime RemainingItemCount
    VolumeCapacityPriority WatchBookmark`,
  34: `DevicePluginCDIDevices ElasticIndexedJob LegacySidecarContainers PodDisruptionConditions
    StatefulSetStartOrdinal`,
  35: `AllowServiceLBStatusOnNonLB ComponentSLIs CronJobsScheduledAnnotation LoadBalancerIPMode
    PodIndexLabel ProbeHostPodSecurityStandards SizeMemoryBackedVolumes StatefulSetAutoDeletePVC
    StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks
    UserNamespacesPodSecurityStandards`,
  36: `CSIMigrationPortworx HonorPVReclaimPolicy InPlacePodVerticalScalingAllocatedStatus
    InTreePluginPortworxUnregister MemoryManager ServiceTrafficDistribution
    StructuredAuthorizationConfiguration TopologyAwareHints
    WatchFromStorageWithoutResourceVersion`,
  37: `APIServerTracing AnonymousAuthConfigurableEndpoints AnyVolumeDataSource
    AuthorizeNodeWithSelectors AuthorizeWithSelectors BtreeWatchCache ConsistentListFromCache
    GangScheduling JobBackoffLimitPerIndex JobPodReplacementPolicy JobSuccessPolicy
    LogarithmicScaleDown OrderedNamespaceDeletion PodLifecycleSleepAction
    PodLifecycleSleepActionAllowZero PreventStaticPodAPIReferences RelaxedDNSSearchValidation
    ResilientWatchCacheInitialization RetryGenerateName SchedulerQueueingHints SidecarContainers
    StreamingCollectionEncodingToJSON StreamingCollectionEncodingToProtobuf
    StructuredAuthenticationConfiguration WorkloadAwarePreemption`,
};

/** By the first release that refuses `false`. Reaching GA does not by itself lock a gate. */
export const GATES_LOCKED_ON: GatesByRelease = {
  17: `WatchBookmark`,
  18: `AttachVolumeLimit BlockVolume CSIBlockVolume CSIDriverRegistry CSINodeInfo NodeLease
    ServiceLoadBalancerFinalizer TaintBasedEvictions VolumePVCDataSource WindowsGMSA
    WindowsRunAsUserName`,
  19: `DefaultIngressClass EvenPodsSpread RotateKubeletClientCertificate`,
  20: `ExternalPolicyForExternalIP RuntimeClass SCTPSupport SelectorIndex ServiceAppProtocol
    StartupProbe SupportNodePidsLimit SupportPodPidsLimit TokenRequest TokenRequestProjection
    VolumeSnapshotDataSource`,
  21: `AllowInsecureBackendProxy CRIContainerLogRotation EndpointSlice EndpointSliceNodeName
    ImmutableEphemeralVolumes NodeDisruptionExclusion PodDisruptionBudget RootCAConfigMap
    RunAsGroup ServiceAccountIssuerDiscovery ServiceNodeExclusion Sysctls`,
  22: `BoundServiceAccountTokenVolume CSIServiceAccountToken CronJobControllerV2
    EndpointSliceProxying HugePageStorageMediumSize NamespaceDefaultLabelName SetHostnameAsFQDN
    WarningHeaders WindowsEndpointSliceProxying`,
  23: `CSIVolumeFSGroupPolicy ConfigurableFSGroupPolicy GenericEphemeralVolume IPv6DualStack
    IngressClassNamespacedParams StorageObjectInUseProtection TTLAfterFinished VolumeSubpath`,
  24: `CSIMigrationOpenStack CSIStorageCapacity CSRDuration ControllerManagerLeaderMigration
    DefaultPodTopologySpread EfficientWatchResumption IndexedJob NonPreemptingPriority
    PodAffinityNamespaceSelector PodOverhead PreferNominatedNode RemoveSelfLink
    ServiceLBNodePortControl ServiceLoadBalancerClass SuspendJob`,
  25: `CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAzureDisk CSIMigrationGCE
    DaemonSetUpdateSurge DisableAcceleratorUsageMetrics EphemeralContainers IdentifyPodOS
    LocalStorageCapacityIsolation NetworkPolicyEndPort PodSecurity StatefulSetMinReadySeconds`,
  26: `CPUManager DelegateFSGroupToCSIDriver DevicePlugins DryRun EndpointSliceTerminatingCondition
    JobTrackingWithFinalizers KubeletCredentialProviders MixedProtocolLBService ServerSideApply
    ServiceIPStaticSubrange ServiceInternalTrafficPolicy WindowsHostProcessContainers`,
  27: `AdvancedAuditing CSIMigrationAzureFile CSIMigrationvSphere CronJobTimeZone
    DownwardAPIHugePages GRPCContainerProbe JobMutableNodeSchedulingDirectives
    LegacyServiceAccountTokenNoAutoGeneration OpenAPIV3 SeccompDefault ServerSideFieldValidation
    TopologyManager`,
  28: `APISelfSubjectReview ExpandedDNSConfig IPTablesOwnershipCleanup KubeletPodResources
    KubeletPodResourcesGetAllocatable LegacyServiceAccountTokenTracking MinimizeIPTablesRestore
    NodeOutOfServiceVolumeDetach ProbeTerminationGracePeriod ProxyTerminatingEndpoints
    RetroactiveDefaultStorageClass`,
  29: `APIListChunking APIPriorityAndFairness CSINodeExpandSecret
    CustomResourceValidationExpressions JobReadyPods KMSv2 KMSv2KDF ReadWriteOncePod
    RemainingItemCount ServiceNodePortStaticSubrange`,
  30: `AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint CloudDualStackNodeIPs
    ConsistentHTTPGetHandlers HPAContainerMetrics LegacyServiceAccountTokenCleanUp
    MinDomainsInPodTopologySpread NewVolumeManagerReconstruction PodHostIPs
    PodSchedulingReadiness StableLoadBalancerNodeSet ValidatingAdmissionPolicy
    ZeroLimitedNominalConcurrencyShares`,
  31: `AppArmor AppArmorFields DevicePluginCDIDevices DisableCloudProviders
    DisableKubeletCloudCredentialProviders ElasticIndexedJob JobPodFailurePolicy
    KubeProxyDrainingTerminatingNodes LogarithmicScaleDown PDBUnhealthyPodEvictionPolicy
    PersistentVolumeLastPhaseTransitionTime PodDisruptionConditions StatefulSetStartOrdinal`,
  32: `ComponentSLIs CronJobsScheduledAnnotation CustomResourceFieldSelectors LoadBalancerIPMode
    MemoryManager PodIndexLabel RetryGenerateName ServiceAccountTokenJTI
    ServiceAccountTokenNodeBindingValidation ServiceAccountTokenPodNodeInfo
    SizeMemoryBackedVolumes StatefulSetAutoDeletePVC StrictCostEnforcementForVAP
    StrictCostEnforcementForWebhooks StructuredAuthorizationConfiguration`,
  33: `AnyVolumeDataSource BtreeWatchCache CPUManagerPolicyOptions CRDValidationRatcheting
    CSIMigrationPortworx HonorPVReclaimPolicy JobBackoffLimitPerIndex JobSuccessPolicy
    MatchLabelKeysInPodAffinity NFTablesProxyMode NodeInclusionPolicyInPodTopologySpread
    RecursiveReadOnlyMounts ServiceAccountTokenNodeBinding ServiceTrafficDistribution
    SidecarContainers TopologyAwareHints`,
  34: `APIServerTracing AnonymousAuthConfigurableEndpoints AuthorizeNodeWithSelectors
    AuthorizeWithSelectors ConsistentListFromCache JobPodReplacementPolicy
    KubeletCgroupDriverFromCRI KubeletTracing MultiCIDRServiceAllocator NodeSwap
    OrderedNamespaceDeletion PodLifecycleSleepAction PodLifecycleSleepActionAllowZero
    ProbeHostPodSecurityStandards RecoverVolumeExpansionFailure RelaxedDNSSearchValidation
    RelaxedEnvironmentVariableValidation ResilientWatchCacheInitialization
    SchedulerQueueingHints SeparateTaintEvictionController StreamingCollectionEncodingToJSON
    StreamingCollectionEncodingToProtobuf StructuredAuthenticationConfiguration WinDSR
    WinOverlay`,
  35: `AggregatedDiscoveryRemoveBetaType DisableAllocatorDualWrite DynamicResourceAllocation
    ExecProbeTimeout ImageMaximumGCAge InPlacePodVerticalScaling JobManagedBy
    PodObservedGenerationTracking PreferSameTrafficDistribution SupplementalGroupsPolicy
    SystemdWatchdog`,
  36: `CSIServiceAccountTokenSecrets DRAAdminAccess DeclarativeValidation
    DisableNodeKubeProxyVersion ExternalServiceAccountTokenSigner ImageVolume
    KubeletFineGrainedAuthz KubeletPSI KubeletPodResourcesDynamicResources
    KubeletPodResourcesGet MutableCSINodeAllocatableCount NodeLogQuery ProcMountType
    SELinuxChangePolicy SELinuxMountReadWriteOncePod UserNamespacesSupport VolumeAttributesClass`,
  37: `DRAExtendedResource DRAPrioritizedList DRAResourceClaimDeviceStatus
    DisableCPUQuotaWithExclusiveCPUs HPAConfigurableTolerance HostnameOverride
    InPlacePodVerticalScalingInitContainers NodeDeclaredFeatures PLEGOnDemandRelist
    PodReadyToStartContainersCondition RelaxedServiceNameValidation TopologyManagerPolicyOptions
    WatchCacheInitializationPostStartHook`,
};

/** By the first release that refuses `true`. */
export const GATES_LOCKED_OFF: GatesByRelease = {
  21: `LegacyNodeRoleBehavior`,
  28: `ExperimentalHostUserNamespaceDefaulting`,
  32: `AllowServiceLBStatusOnNonLB`,
  33: `WatchFromStorageWithoutResourceVersion`,
  35: `AllowOverwriteTerminationGracePeriodSeconds`,
  36: `GitRepoVolumeDriver SeparateCacheWatchRPC`,
  37: `DeclarativeValidationTakeover`,
};
