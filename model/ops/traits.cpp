#include "model/ops/traits.h"

namespace graft {
std::string_view typesWith(Trait trait)
{
    switch (trait) {
    case Trait::Constant: return "Const HostConst";
    case Trait::Placeholder: return "Placeholder PlaceholderV2";
    case Trait::Feedable: return "Placeholder*";
    case Trait::DataSource: return "Placeholder PlaceholderV2 IteratorGetNext* QueueDequeue*";
    case Trait::DeclaresShape: return "Placeholder* Variable VariableV2";
    case Trait::Identity: return "Identity RefIdentity";
    case Trait::PassesInputs: return "Identity RefIdentity IdentityN";
    case Trait::KeepsValue: return "Identity RefIdentity StopGradient Snapshot";
    case Trait::KeepsRef: return "RefIdentity RefSwitch RefEnter RefExit RefMerge RefNextIteration";
    case Trait::MeasuresInput: return "Shape Rank Size";
    case Trait::Enter: return "Enter RefEnter";
    case Trait::Exit: return "Exit RefExit";
    case Trait::Merge: return "Merge RefMerge";
    case Trait::Switch: return "Switch RefSwitch";
    case Trait::NextIteration: return "NextIteration RefNextIteration";
    case Trait::PartitionedCall: return "PartitionedCall StatefulPartitionedCall";
    case Trait::If: return "If StatelessIf _If XlaIf";
    case Trait::Case: return "Case StatelessCase";
    case Trait::While: return "While StatelessWhile _While XlaWhile";
    case Trait::Variable: return "Variable VariableV2 VarHandleOp";
    case Trait::GivesVariableValue: return "ReadVariableOp Identity";
    case Trait::ReadsVariable:
        return "ReadVariableOp ResourceGather ResourceGatherNd VariableShape VarIsInitializedOp IsVariableInitialized "
               "DisableCopyOnRead";
    case Trait::TestsVariable: return "VarIsInitializedOp IsVariableInitialized";
    case Trait::AssignsVariable: return "Assign AssignVariableOp";
    case Trait::TrainsVariable: return "Apply* ResourceApply* SparseApply* ResourceSparseApply*";
    case Trait::WritesVariable:
        return "Assign* *Assign ScatterAdd ScatterSub ScatterMul ScatterDiv ScatterMin ScatterMax ScatterUpdate "
               "ScatterNdAdd ScatterNdSub ScatterNdMin ScatterNdMax ScatterNdUpdate ResourceScatter* Apply* "
               "ResourceApply* SparseApply* ResourceSparseApply* *CountUpTo Destroy*";
    case Trait::StaticTable: return "HashTable HashTableV2 AnonymousHashTable";
    case Trait::MutableTable: return "Mutable* AnonymousMutable*";
    case Trait::Anonymous: return "Anonymous*";
    case Trait::ReadsTable: return "LookupTableFind* LookupTableSize* LookupTableExport*";
    case Trait::FillsTable: return "InitializeTable* LookupTableImport*";
    case Trait::Restores: return "Restore RestoreV2 RestoreSlice";
    case Trait::Saves: return "Save SaveV2 SaveSlices MergeV2Checkpoints ShardedFilename";
    case Trait::Summary: return "*Summary *SummaryV2";
    case Trait::PerRunResource: return "TensorArray TensorArrayV2 TensorArrayV3 Stack StackV2";
    case Trait::UsesPerRunResource: return "TensorArray* Stack*";
    case Trait::MatrixProduct:
        return "MatMul SparseMatMul QuantizedMatMul _FusedMatMul BatchMatMul BatchMatMulV2 BatchMatMulV3";
    case Trait::Convolution:
        return "Conv Conv2D Conv3D QuantizedConv2D _FusedConv2D DepthwiseConv2dNative FusedDepthwiseConv2dNative";
    case Trait::ConvolutionInputGradient:
        return "Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput";
    case Trait::ConvolutionFilterGradient:
        return "Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter";
    case Trait::Depthwise: return "Depthwise* FusedDepthwiseConv2dNative";
    case Trait::Concatenation: return "Concat ConcatV2";
    case Trait::Addition: return "Add AddV2";
    case Trait::Division: return "Div RealDiv";
    case Trait::Gather: return "Gather GatherV2 ResourceGather";
    case Trait::Select: return "Select SelectV2";
    case Trait::Pad: return "Pad PadV2 MirrorPad";
    case Trait::Reshapes: return "Reshape Squeeze ExpandDims";
    case Trait::MakesList: return "TensorListReserve EmptyTensorList";
    case Trait::Checks: return "Abort Assert CheckNumerics CheckNumericsV2 Print PrintV2";
    case Trait::RoutesControl:
        return "Enter RefEnter Exit RefExit Merge RefMerge Switch RefSwitch _SwitchN NextIteration RefNextIteration "
               "LoopCond ControlTrigger";
    case Trait::Elementwise:
        return "Abs Add AddV2 Cast Ceil Cos Div DivNoNan Elu Equal Erf Erfc Exp Floor FloorDiv FloorMod Greater "
               "GreaterEqual IsFinite IsNan LeakyRelu Less LessEqual Log LogicalAnd LogicalNot LogicalOr Maximum "
               "Minimum Mod Mul Neg NotEqual OnesLike Pow RealDiv Reciprocal Relu Relu6 Rint Round Rsqrt Sigmoid Sign "
               "Sin Sqrt Square SquaredDifference Sub Tanh ZerosLike";
    case Trait::Commutative:
        return "Add AddV2 Mul Maximum Minimum SquaredDifference Equal NotEqual LogicalAnd LogicalOr BitwiseAnd "
               "BitwiseOr BitwiseXor";
    case Trait::WritesFiles:
        return "WriteFile Save SaveV2 SaveSlices MergeV2Checkpoints SaveDataset* SnapshotDataset SnapshotDatasetV2 "
               "CacheDataset* *DatasetToTFRecord DistributedSave CreateSummary* DumpTensor CalibrationStatisticsSaver "
               "FileSystemSetConfiguration PrintV2";
    case Trait::ReadsFiles:
        return "ReadFile Restore RestoreV2 RestoreSlice DTensorRestoreV2 InitializeTableFromTextFile* MatchingFiles "
               "*MatchingFilesDataset *CSVDataset CSVDatasetV2 FixedLengthRecordDataset* *LMDBDataset *SqlDataset "
               "TFRecordDataset* TextLineDataset LoadDataset ListSnapshotChunksDataset SnapshotChunkDataset "
               "SnapshotDatasetReader FixedLengthRecordReader* LMDBReader TFRecordReader* TextLineReader* "
               "WholeFileReader* RecordInput Skipgram ImmutableConst LoadAndRemapMatrix GenerateVocabRemapping "
               "FixedUnigramCandidateSampler";
    case Trait::UsesNetwork:
        return "Rpc* DataServiceDataset* RegisterDataset* DebugIdentity* DebugNanCount DebugNumericSummary";
    case Trait::RunsHiddenCode:
        return "DatasetFromGraph MlirPassthroughOp _XlaHostComputeMlir _TPUCompileMlir XlaCustomCall* "
               "TfLiteSubgraphExecute";
    case Trait::CallsPython: return "PyFunc* EagerPyFunc";
    case Trait::FusedBatchNorm: return "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 _FusedBatchNormEx";
    case Trait::ParsesExamples:
        return "ParseExample* ParseSingleExample ParseSequenceExample* ParseSingleSequenceExample";
    case Trait::Count: break;
    }
    return {};
}
} // namespace graft
