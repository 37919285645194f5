// Written by tests/tensorflow/write_input_ranks.py with TensorFlow 2.19.1. Do not edit.
{"0", "BoostedTreesGetEnsembleStates BoostedTreesQuantileStreamResourceAddSummaries "
    "BoostedTreesQuantileStreamResourceGetBucketBoundaries BoostedTreesSerializeEnsemble CountUpTo "
    "DatasetToSingleElement DecodeBmp DecodeGif DecodeImage DecodeJpeg DecodePng DecodeWav "
    "DeleteSessionTensor ExtractJpegShape GetElementAtIndex GetSessionTensor "
    "IsBoostedTreesEnsembleInitialized IsBoostedTreesQuantileStreamResourceInitialized IteratorGetNext "
    "IteratorGetNextSync ListSnapshotChunksDataset LoadDataset LookupTableExportV2 LookupTableFindV2 "
    "LookupTableInsertV2 LookupTableSizeV2 LoopCond MultiDeviceIteratorGetNextFromShard OptionalGetValue "
    "PrintV2 ReadFile ReaderNumRecordsProducedV2 ReaderNumWorkUnitsCompletedV2 ReaderResetV2 "
    "ReaderSerializeStateV2 ReduceDataset RefSelect SnapshotChunkDataset TensorArrayV3 UncompressElement"},
{"0 0", "BoostedTreesQuantileStreamResourceDeserialize BoostedTreesQuantileStreamResourceFlush "
    "ExperimentalRandomDataset ExperimentalSleepDataset GenerateVocabRemapping InitializeTableFromDataset "
    "InitializeTableFromTextFileV2 RandomDataset ReaderReadV2 ReaderRestoreStateV2 Restore "
    "ShardedFilespec SleepDataset SnapshotDatasetReader WriteFile"},
{"0 0 0", "BoostedTreesCreateEnsemble BoostedTreesCreateQuantileStreamResource BoostedTreesDeserializeEnsemble "
    "CudnnRNNParamsSize ExperimentalSqlDataset LinSpace RandomDatasetV2 Range RangeDataset "
    "ReaderReadUpToV2 RestoreSlice ShardedFilename SobolSample SqlDataset"},
{"0 1", "ParseSingleSequenceExample Save"},
{"0 1 1", "InitializeTableV2 RestoreV2 SaveSlices SaveV2"},
{"0 1 1+", "LookupTableImportV2"},
{"0 1+", "Concat LookupTableRemoveV2"},
{"0 1+ 0 0", "QuantizedConcat"},
{"0 [4]", "DecodeAndCropJpeg"},
{"0-1", "AnonymousMutableDenseHashTable EmptyTensorList ExperimentalMatchingFilesDataset MatchingFiles "
    "MatchingFilesDataset MutableDenseHashTableV2 TPUPartitionedOutputV2 TensorListReserve"},
{"0-1 0 0", "TFRecordDataset TextLineDataset"},
{"0-1 0 0 0 0", "FixedLengthRecordDataset FixedLengthRecordDatasetV2"},
{"0-1 0 0 0 0 0 0 1", "CSVDataset ExperimentalCSVDataset"},
{"0-1 0 0 0 0 0 0 1 _ 1", "CSVDatasetV2"},
{"0-1 0 0 0-1", "TFRecordDatasetV2"},
{"0-1 0-1", "ParseSequenceExampleV2"},
{"0-1 0-1 0-1", "RaggedRange"},
{"0-1 2 2 2", "BoostedTreesAggregateStats"},
{"0-1 _ 0-1", "RandomIndexShuffle"},
{"0-2 0", "DenseBincount"},
{"0-2 0-2", "SoftmaxCrossEntropyWithLogits"},
{"1", "Empty InvertPermutation NonDeterministicInts RandomGamma RandomPoissonV2 RandomStandardNormal "
    "RandomUniform SdcaFprint StridedSliceGrad TakeManySparseFromTensorsMap TruncatedNormal Unique"},
{"1 0", "Fill MergeV2Checkpoints StringSplit StringSplitV2"},
{"1 0 0", "RandomUniformInt"},
{"1 0-1 0-1 0-1 0-1", "ParameterizedTruncatedNormal"},
{"1 1", "BroadcastArgs BroadcastGradientArgs ListDiff ParseSequenceExample RaggedFillEmptyRowsGrad "
    "SparseFillEmptyRowsGrad StringNGrams UnicodeEncode"},
{"1 1 0", "ReaderReadUpTo"},
{"1 1 0 0", "RaggedFillEmptyRows"},
{"1 1 1 0 2", "XlaSparseDenseMatmul"},
{"1 1 1 1 1 1", "GetMinibatchesInCsrWithPhysicalReplica"},
{"1 1 1 1 2 0", "XlaSparseDenseMatmulWithCsrInput XlaSparseDenseMatmulWithStaticBufferSize"},
{"1 1+", "RaggedTensorToSparse TensorListPushBackBatch"},
{"1 1+ 0-2", "RaggedGather"},
{"1 2 2 1", "BoostedTreesMakeStatsSummary"},
{"1 2 2 2 1 [2]", "BoostedTreesSparseAggregateStats"},
{"1 4 4", "Conv2DBackpropInput"},
{"1 [1] 1 0", "StatelessRandomGammaV3 StatelessRandomNormalV2 StatelessRandomUniformFullIntV2 "
    "StatelessRandomUniformV2 StatelessTruncatedNormalV2"},
{"1 [1] 1 0 0 0", "StatelessRandomUniformIntV2"},
{"1 [2]", "StatelessParameterizedTruncatedNormal StatelessRandomBinomial StatelessRandomGammaV2 "
    "StatelessRandomNormal StatelessRandomPoisson StatelessRandomUniform StatelessRandomUniformFullInt "
    "StatelessTruncatedNormal"},
{"1 [2] 0 0", "StatelessRandomUniformInt"},
{"1+", "CollectiveGather CollectiveGatherV2 CollectiveReduceScatterV2 DeserializeSparse Diag FFT FFTND "
    "Gather HSVToRGB IFFT IFFTND IRFFTND LogSoftmax MatrixDiag NthElement RFFTND RGBToHSV Softmax SplitV "
    "TopKV2 Unbatch Unpack"},
{"1+ 0", "ConcatV2 Fingerprint"},
{"1+ 0-1 0 0 0", "MatrixDiagV2 MatrixDiagV3"},
{"1+ 0-1 0-1", "Roll"},
{"1+ 0-1 1", "TensorListSplit"},
{"1+ 1", "ReverseSequence SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum"},
{"1+ 1 1", "FakeQuantWithMinMaxVarsPerChannel SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum"},
{"1+ 1 1 0", "SparseSegmentMeanGrad SparseSegmentMeanGradV2 SparseSegmentMeanWithNumSegments "
    "SparseSegmentSqrtNGrad SparseSegmentSqrtNGradV2 SparseSegmentSqrtNWithNumSegments "
    "SparseSegmentSumGrad SparseSegmentSumGradV2 SparseSegmentSumWithNumSegments"},
{"1+ 1+", "Cross ScatterNdNonAliasingAdd TensorScatterAdd TensorScatterMax TensorScatterMin TensorScatterSub "
    "TensorScatterUpdate"},
{"1+ 1+ 1", "ScatterNd"},
{"1+ [1]", "IRFFT RFFT"},
{"1+ _ 0", "GatherV2"},
{"1-4 _ 1 1", "FakeQuantWithMinMaxVarsPerChannelGradient"},
{"2", "AllCandidateSampler DeserializeManySparse FixedUnigramCandidateSampler "
    "LearnedUnigramCandidateSampler LogUniformCandidateSampler SparseCountSparseOutput "
    "SparseDenseCwiseAdd SparseDenseCwiseDiv SparseDenseCwiseMul ThreadUnsafeUnigramCandidateSampler "
    "UniformCandidateSampler"},
{"2 0", "EncodeWav Multinomial"},
{"2 0 [2]", "StatelessMultinomial"},
{"2 1", "ComputeAccidentalHits InTopK InTopKV2 SparseSoftmaxCrossEntropyWithLogits"},
{"2 1 0", "NonMaxSuppression"},
{"2 1 0 0", "NonMaxSuppressionV2"},
{"2 1 0 0 0", "NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionWithOverlaps"},
{"2 1 0 0 0 0", "NonMaxSuppressionV5"},
{"2 1 1", "AddManySparseToTensorsMap AddSparseToTensorsMap SerializeManySparse SerializeSparse SparseConcat "
    "SparseReorder SparseReshape SparseSoftmax"},
{"2 1 1 0", "SparseFillEmptyRows"},
{"2 1 1 2 1 1", "EditDistance SparseSparseMaximum SparseSparseMinimum SparseToSparseSetOperation"},
{"2 1 [2] 2", "SparseTensorDenseMatMul"},
{"2 2", "GRUBlockCell LSTMBlockCell LSTMBlockCellGrad LowerBound MatMul SparseMatMul UpperBound"},
{"2 2 0 0 0 0", "QuantizedMatMul"},
{"2 2 0 0 0-1 0-1 0-1 0-1", "UniformQuantizedDot"},
{"2 2 0-1 0-1", "UniformQuantizedDotHybrid"},
{"2 2 1 0 0 0 0", "QuantizedMatMulWithBias QuantizedMatMulWithBiasAndRelu"},
{"2 2 1 0 0 0 0 0 0", "QuantizedMatMulWithBiasAndDequantize QuantizedMatMulWithBiasAndReluAndRequantize "
    "QuantizedMatMulWithBiasAndRequantize"},
{"2 2 2", "GRUBlockCellGrad"},
{"2+", "AllToAll BiasAddGrad Cholesky CholeskyGrad Eig FFT2D IFFT2D LogMatrixDeterminant Lu "
    "MatrixDeterminant MatrixDiagPart MatrixInverse MatrixLogarithm MatrixSquareRoot Qr SelfAdjointEigV2 "
    "Svd"},
{"2+ 0-1 0", "MatrixDiagPartV2 MatrixDiagPartV3"},
{"2+ 1", "BiasAdd BiasAddV1"},
{"2+ 1 0 0 0 0", "QuantizedBiasAdd"},
{"2+ 1+", "MatrixSetDiag"},
{"2+ 1+ 0-1", "MatrixSetDiagV2 MatrixSetDiagV3"},
{"2+ 2 1 1", "DenseToSparseSetOperation"},
{"2+ 2+", "BandedTriangularSolve BatchMatMul BatchMatMulV2 BatchMatMulV3 DenseToDenseSetOperation MatrixSolve "
    "MatrixTriangularSolve TridiagonalSolve"},
{"2+ 2+ 0", "MatrixSolveLs"},
{"2+ 2+ 0 0 0-1 0-1 0-1 0-1", "UniformQuantizedConvolution"},
{"2+ 2+ 0-1 0-1", "UniformQuantizedConvolutionHybrid"},
{"2+ 2+ 2+ 2+", "TridiagonalMatMul"},
{"2+ [2]", "IRFFT2D RFFT2D"},
{"3", "EncodeJpeg EncodeJpegVariableQuality"},
{"3 0", "Mfcc"},
{"3 1", "CTCBeamSearchDecoder CTCGreedyDecoder"},
{"3 2 1 1", "CTCLoss CTCLossV2"},
{"3 3 _ 1", "CudnnRNN CudnnRNNV2"},
{"3 3 _ 1 1", "CudnnRNNV3"},
{"3+", "AdjustHue AdjustSaturation DrawBoundingBoxesV2 EncodePng FFT3D IFFT3D"},
{"3+ 0", "AdjustContrastv2"},
{"3+ [3]", "IRFFT3D RFFT3D"},
{"4", "AvgPool Conv2DBackpropInputV2 ExtractImagePatches FractionalMaxPoolGrad LRN MaxPool MaxPoolGrad "
    "MaxPoolGradV2 MaxPoolGradWithArgmax MaxPoolWithArgmax"},
{"4 0 0", "QuantizedAvgPool QuantizedInstanceNorm QuantizedMaxPool"},
{"4 1 1", "FusedBatchNorm FusedBatchNormV2"},
{"4 2", "BatchToSpace SpaceToBatch"},
{"4 2 1 [2]", "CropAndResize"},
{"4 3", "Dilation2D DrawBoundingBoxes"},
{"4 3 0 0 0 0", "CombinedNonMaxSuppression"},
{"4 4", "Conv2D DepthwiseConv2dNative MaxPoolGradGrad QuantizedDepthwiseConv2D "
    "QuantizedDepthwiseConv2DWithBias QuantizedDepthwiseConv2DWithBiasAndRelu "
    "QuantizedDepthwiseConv2DWithBiasAndReluAndRequantize"},
{"4 4 0 0 0 0", "QuantizedConv2D"},
{"4 4 0 0 0 0 0 0", "QuantizedConv2DAndRequantize"},
{"4 4 0 0 0-1 0-1", "QuantizedConv2DAndRelu QuantizedConv2DPerChannel"},
{"4 4 0 0 0-1 0-1 0 0", "QuantizedConv2DAndReluAndRequantize"},
{"4 4 1 0 0 0-1 0-1", "QuantizedConv2DWithBias QuantizedConv2DWithBiasAndRelu QuantizedConv2DWithBiasSumAndRelu"},
{"4 4 1 0 0 0-1 0-1 0 0", "QuantizedConv2DWithBiasAndReluAndRequantize QuantizedConv2DWithBiasAndRequantize "
    "QuantizedConv2DWithBiasSignedSumAndReluAndRequantize QuantizedConv2DWithBiasSumAndReluAndRequantize"},
{"4 4 1 1 1", "FusedBatchNormGrad FusedBatchNormGradV2"},
{"4 4 2 3 0 0 0", "GenerateBoundingBoxProposals"},
{"4 4 4", "LRNGrad"},
{"4 [2]", "ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ResizeNearestNeighborGrad "
    "ScaleAndTranslate"},
{"4 [2] 0 0", "QuantizedResizeBilinear"},
{"4 [2] 2", "ExtractGlimpse ExtractGlimpseV2"},
{"4 [4] [4]", "MaxPoolV2"},
{"4 _ 4", "MaxPoolGradGradWithArgmax"},
{"4 _ [2]", "ImageProjectiveTransformV2 ImageProjectiveTransformV3"},
{"4 _ _ 1 _ _ 1 _ _ 1 _ _ 1", "QuantizedBatchNormWithGlobalNormalization"},
{"4 _ _ [4] [4]", "MaxPoolGradGradV2"},
{"4-5", "DepthToSpace SpaceToDepth"},
{"4-5 1 1", "FusedBatchNormV3"},
{"4-5 4-5 1 1 1", "FusedBatchNormGradV3"},
{"5", "AvgPool3D ExtractVolumePatches MaxPool3D MaxPool3DGrad"},
{"5 5", "Conv3D MaxPool3DGradGrad"},
{"[2]", "BarrierClose BarrierIncompleteSize BarrierReadySize LookupTableExport LookupTableImport "
    "LookupTableInsert LookupTableSize QueueClose QueueSize ReaderNumRecordsProduced "
    "ReaderNumWorkUnitsCompleted ReaderReset ReaderSerializeState StackClose StackCloseV2 "
    "StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg TensorArrayCloseV3 TensorArrayGradV3 "
    "TensorArrayGradWithShape TensorArraySizeV3"},
{"[2] 0", "InitializeTableFromTextFile ReaderRestoreState TensorArrayConcatV2 TensorArrayConcatV3"},
{"[2] 0 0", "TensorArrayReadV3"},
{"[2] 0 _ 0", "TensorArrayWriteV3"},
{"[2] 1 0", "TensorArrayGatherV3"},
{"[2] 1 1", "InitializeTable"},
{"[2] 1 1+", "BarrierInsertMany"},
{"[2] 1 1+ 0", "TensorArrayScatterV3"},
{"[2] 2 1 1 0 0 0 0", "BoostedTreesSparseCalculateBestFeatureSplit"},
{"[2] 3 0 0 0", "BoostedTreesCalculateBestGainsPerFeature"},
{"[2] 4 0 0 0 0", "BoostedTreesCalculateBestFeatureSplit"},
{"[2] 4 1 1 0 0 0 0", "BoostedTreesCalculateBestFeatureSplitV2"},
{"[2] [2]", "ReaderRead"},
{"[2] _ 0-1", "LookupTableFind"},
{"[2] _ 1 0", "TensorArraySplitV3"},
{"[3] 3", "SampleDistortedBoundingBox"},
{"[3] 3 0", "SampleDistortedBoundingBoxV2"},
{"[3] 3 0 [2]", "StatelessSampleDistortedBoundingBox"},
{"[4]", "AvgPoolGrad DepthwiseConv2dNativeBackpropInput"},
{"[5]", "AvgPool3DGrad Conv3DBackpropInputV2"},
{"_ 0", "AccumulatorApplyGradient AccumulatorSetGlobalStep AccumulatorTakeGradient ApplyGradientDescent "
    "ArgMax ArgMin AssertCardinalityDataset BatchDataset Bincount BytesProducedStatsDataset CacheDataset "
    "ExperimentalBytesProducedStatsDataset ExperimentalLatencyStatsDataset LatencyStatsDataset "
    "LoadAndRemapMatrix PaddedBatchDataset PrefetchDataset RefSwitch RegexFullMatch RepeatDataset "
    "ResourceAccumulatorApplyGradient ResourceAccumulatorSetGlobalStep ResourceAccumulatorTakeGradient "
    "ResourceApplyGradientDescent SaveDataset SaveDatasetV2 SkipDataset SnapshotDataset SnapshotDatasetV2 "
    "SparseAccumulatorApplyGradient SparseAccumulatorTakeGradient Switch TakeDataset TensorListResize"},
{"_ 0 0", "BatchDatasetV2 CacheDatasetV2 FakeQuantWithMinMaxVars QuantizeDownAndShrinkRange QuantizedRelu "
    "QuantizedRelu6 RegexReplace RequantizationRange RngReadAndSkip RngSkip ShardDataset ShuffleDatasetV2"},
{"_ 0 0 0", "ApplyProximalGradientDescent ExperimentalSlidingWindowDataset GlobalShuffleDataset "
    "ParallelBatchDataset QuantizedReluX ResourceApplyProximalGradientDescent SamplingDataset "
    "ShuffleDataset SlidingWindowDataset"},
{"_ 0 0 0 0", "Requantize ShuffleAndRepeatDataset ShuffleDatasetV3 WindowDataset"},
{"_ 0 0 0 0 0", "ShuffleAndRepeatDatasetV2"},
{"_ 0 0 0 1+ 1", "SparseApplyProximalGradientDescent"},
{"_ 0 0 0 _ 1", "ResourceSparseApplyProximalGradientDescent"},
{"_ 0 1", "DenseToSparseBatchDataset ExperimentalDenseToSparseBatchDataset StatefulStandardNormalV2 "
    "StatefulTruncatedNormal StatefulUniform StatefulUniformFullInt"},
{"_ 0 1 0 0", "StatefulUniformInt"},
{"_ 0 _ _ 0", "PaddedBatchDatasetV2"},
{"_ 0-1", "All Any EuclideanNorm Max Mean Min Prod ReduceJoin Sum TensorListConcatV2 TensorListFromTensor "
    "TensorListStack"},
{"_ 0-1 0-1", "Dequantize QuantizeAndDequantizeV2 QuantizeAndDequantizeV4 QuantizeV2"},
{"_ 0-1 0-1 0", "QuantizeAndDequantizeV3"},
{"_ 0-2", "BoostedTreesExampleDebugOutputs BoostedTreesPredict"},
{"_ 1", "AssertNextDataset AssertPrevDataset BoostedTreesUpdateEnsemble BoostedTreesUpdateEnsembleV2 "
    "BroadcastTo ExperimentalAssertNextDataset Reshape Reverse ReverseV2 SparseToDense Tile UnravelIndex"},
{"_ 1 0", "BoostedTreesMakeQuantileSummaries"},
{"_ 1 0 0", "QuantizedReshape"},
{"_ 1 1", "RequantizationRangePerChannel Slice"},
{"_ 1 1 0 0", "RequantizePerChannel"},
{"_ 1 1 0-2", "BoostedTreesTrainingPredict"},
{"_ 1 1 1", "StridedSlice"},
{"_ 1+", "GatherNd RaggedTensorToVariant ResourceGatherNd"},
{"_ 1+ 1", "TensorListScatterIntoExistingList"},
{"_ 1+ 1+", "ResourceScatterNdAdd ResourceScatterNdMax ResourceScatterNdMin ResourceScatterNdSub "
    "ResourceScatterNdUpdate ScatterNdAdd ScatterNdMax ScatterNdMin ScatterNdSub ScatterNdUpdate"},
{"_ 2", "MirrorPad MirrorPadGrad Pad PadV2 SparseSliceGrad"},
{"_ 2 2", "SparseAddGrad"},
{"_ 2 2 0 0", "BoostedTreesCenterBias"},
{"_ 3 2 2 2 1 1 1 1", "BlockLSTMGrad BlockLSTMGradV2"},
{"_ 3 _ _ _ _ _ _ 1", "BlockLSTM BlockLSTMV2"},
{"_ 4", "Conv2DBackpropFilterV2"},
{"_ [2] 0", "HistogramFixedWidth"},
{"_ [4]", "Conv2DBackpropFilter DepthwiseConv2dNativeBackpropFilter"},
{"_ [5]", "Conv3DBackpropFilterV2"},
{"_ _ 0", "ApplyAdagrad ResourceApplyAdagrad SegmentMaxV2 SegmentMinV2 SegmentProdV2 SegmentSumV2 "
    "UnsortedSegmentJoin UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum"},
{"_ _ 0 0", "ApplyAdagradV2 FakeQuantWithMinMaxVarsGradient ResourceApplyAdagradV2"},
{"_ _ 0 0 0", "ApplyProximalAdagrad ExperimentalMapAndBatchDataset MapAndBatchDataset ResourceApplyProximalAdagrad"},
{"_ _ 0 0 0 0", "ApplyAddSign ApplyPowerSign QuantizedAdd ResourceApplyAddSign ResourceApplyPowerSign"},
{"_ _ 0 0 0 1+ 1", "SparseApplyProximalAdagrad"},
{"_ _ 0 0 0 _ 1", "ResourceSparseApplyProximalAdagrad"},
{"_ _ 0 0 1+ 1", "SparseApplyAdagradV2"},
{"_ _ 0 0 _ 1", "ResourceSparseApplyAdagradV2"},
{"_ _ 0 1+ 1", "SparseApplyAdagrad"},
{"_ _ 0 1+ 1 0", "SparseApplyMomentum"},
{"_ _ 0 _ 0", "ApplyMomentum ResourceApplyKerasMomentum ResourceApplyMomentum"},
{"_ _ 0 _ 1", "ResourceSparseApplyAdagrad"},
{"_ _ 0 _ 1 0", "ResourceSparseApplyKerasMomentum ResourceSparseApplyMomentum"},
{"_ _ 0-1", "RaggedTensorToVariantGradient TensorListGather TensorListGetItem TensorListScatter "
    "TensorListScatterV2"},
{"_ _ 0-1 0-1", "QuantizeAndDequantizeV4Grad"},
{"_ _ 1", "SparseAdd StatefulRandomBinomial"},
{"_ _ _ 0 0 0", "ApplyAdadelta ResourceApplyAdadelta"},
{"_ _ _ 0 0 0 0", "ApplyRMSProp ResourceApplyRMSProp"},
{"_ _ _ 0 0 0 0 0", "ApplyAdaMax ResourceApplyAdaMax"},
{"_ _ _ 0 0 0 0 0 0", "ApplyAdam ResourceApplyAdam"},
{"_ _ _ 0 0 0 0 1+ 1", "SparseApplyRMSProp"},
{"_ _ _ 0 0 0 0 _ 1", "ResourceSparseApplyRMSProp"},
{"_ _ _ 0 0 0 1+ 1", "SparseApplyAdadelta"},
{"_ _ _ 0 0 0 _ 1", "ResourceSparseApplyAdadelta"},
{"_ _ _ 1", "CollectiveBcastRecvV2 CudnnRNNParamsToCanonical CudnnRNNParamsToCanonicalV2"},
{"_ _ _ 1+ 1 0 0 0 0", "SparseApplyAdagradDA SparseApplyFtrl SparseApplyFtrlV2"},
{"_ _ _ [4]", "CropAndResizeGradImage"},
{"_ _ _ _ 0 0 0 0", "ApplyAdagradDA ApplyCenteredRMSProp ApplyFtrl ApplyFtrlV2 ResourceApplyAdagradDA "
    "ResourceApplyCenteredRMSProp ResourceApplyFtrl ResourceApplyFtrlV2"},
{"_ _ _ _ 0 0 0 0 0 0", "ResourceApplyAdamWithAmsgrad"},
{"_ _ _ _ 0 0 0 0 1+ 1", "SparseApplyCenteredRMSProp"},
{"_ _ _ _ 0 0 0 0 _ 1", "ResourceSparseApplyCenteredRMSProp"},
{"_ _ _ _ 1 0 0 0 0", "ResourceSparseApplyAdagradDA ResourceSparseApplyFtrl ResourceSparseApplyFtrlV2"},
